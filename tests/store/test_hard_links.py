"""A file with several names keeps them all, and survives a crash while it is written in place."""

import os
import subprocess
import sys

import pytest

RULES = b"# Rules\n\n- Be kind\n"
DIES_HALF_WAY = """
import os
from ax_tui.ui import cli
from ax_tui.store.edits import writing

def half(path, content):
    with path.open("r+b") as file:
        file.write(content[:-20])
    os._exit(9)

writing._overwrite = half
cli.main()
"""


@pytest.fixture
def guidance(repo):
    (repo / "AGENTS.md").write_bytes(RULES)
    return repo / "AGENTS.md"


@pytest.mark.parametrize("name", ["../shared.md", "CLAUDE.md"])
def test_accept_and_undo_keep_the_link(world, repo, guidance, name):
    os.link(guidance, other := repo / name)
    sig = world.proposed(repo)
    world.accept(sig, "guidance")
    assert other.samefile(guidance) and other.read_text().count("uv run pytest") == 1
    world.json("improve", "undo", sig, "--yes")
    assert other.samefile(guidance) and other.read_bytes() == RULES


@pytest.mark.parametrize("edited_since", [None, b"# All mine now\n"])
def test_a_torn_write_is_taken_back_but_not_a_later_edit(world, repo, guidance, edited_since):
    os.link(guidance, other := world.root / "shared.md")
    accept = ["improve", "accept", world.proposed(repo), "--form", "guidance", "--yes"]
    assert subprocess.run([sys.executable, "-c", DIES_HALF_WAY, *accept]).returncode == 9
    assert other.read_bytes() != RULES
    if edited_since:
        other.write_bytes(edited_since)
    assert len(world.proposals()) == 1
    assert other.samefile(guidance) and other.read_bytes() == (edited_since or RULES)
