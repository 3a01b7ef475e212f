import json
import re

import pytest
import yaml

from ax_tui.clients.setup.shipped_skills import SOURCES
from tests.support.transcripts import Claude, day
from tests.support.world import tree

NAMED = [
    (source.parent.name, command)
    for source in SOURCES
    for command in dict.fromkeys(re.findall(r"`ax ([^`]+)`", source.read_text()))
]


@pytest.mark.parametrize(("skill", "command"), NAMED)
def test_every_command_that_a_skill_names_runs(world, here, skill, command):
    session = Claude(here, day(8)).prompt("Round the total").edit("cart.py")
    child = session.subagent().prompt("Look")
    sha = world.commit(here, "Round the total", day(8.01))
    sig = world.proposed(here)
    if "verdict" in command or "undo" in command:
        world.accept(sig, "guidance")
    values = {
        "SIG": sig,
        "SHA": sha,
        "ID": session.id,
        "SUBAGENT": child.id,
        "TURN": 1,
        "BRANCH": "main",
    }
    values |= {"DATE": "2026-05-12", "WORDS": "total", "FILE": "cart.py", "VERDICT": "adopted"}
    values |= {"TEXT": "Run `uv run pytest` here"}
    before = tree(here), json.dumps(world.proposals("all"))
    example = re.search(
        r"```json(.*?)```", (SOURCES[0].parent.parent / skill / "SKILL.md").read_text(), re.DOTALL
    )
    stdin = example[1] if command.startswith("aar") else ""
    result = world.run(*(values.get(word, word) for word in command.split()), stdin=stdin)
    assert (result.code, bool(result.out or result.err)) == (0, True), result.err
    if skill not in ("ax-retro", "aar-loop"):
        assert (tree(here), json.dumps(world.proposals("all"))) == before


def test_install_gives_both_clients_the_skills_and_uninstall_takes_them_away(world):
    before = tree(world.home)
    world.json("install", "--yes")
    files = sorted(world.home.glob(".c*/skills/*/SKILL.md"))
    names = [yaml.safe_load(each.read_text().split("---")[1])["name"] for each in files]
    assert (
        names == [each.parent.name for each in files] == [each.parent.name for each in SOURCES] * 2
    )
    assert world.json("install", "--yes")["written"] == []
    world.json("uninstall", "--yes")
    assert tree(world.home) == before


def test_an_edited_skill_is_kept_and_an_older_one_is_renewed(world, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(
            "ax_tui.clients.setup.shipped_skills._text_of", lambda source: b"Older words\n"
        )
        world.json("install", "--yes")
    mine, other = (
        world.home / f".claude/skills/{name}/SKILL.md" for name in ("ax-retro", "ax-project")
    )
    mine.write_text(mine.read_text().replace("Older", "My"))
    assert "has your own words" in world.run("install", "--yes").out
    assert "ax project verify" in other.read_text()
    world.json("uninstall", "--yes")
    assert (mine.read_text().startswith("My words"), other.exists()) == (True, False)
