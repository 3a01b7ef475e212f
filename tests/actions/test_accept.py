import os
import shutil
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ax_tui.actions import accept
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft
from ax_tui.fixes.experiments.listing import list_experiments
from ax_tui.fixes.proposals.artifacts import skill_file
from ax_tui.fixes.proposals.queue import find_proposal
from tests.support.lessons import PYTEST_SKILL
from tests.support.transcripts import Claude, day, suite_run
from tests.support.world import tree


@pytest.fixture
def sig(world, repo):
    return world.proposed(repo)


def take(world, sig, form, *more):
    written = world.json("improve", "accept", sig, "--form", form, "--yes", *more)["written"]
    return [os.path.relpath(path, world.home).removeprefix("code/shop/") for path in written]


def undo(world, sig):
    return world.run("improve", "undo", sig, "--yes")


def test_a_skill_goes_where_each_client_loads_it(world, repo, sig):
    name = PYTEST_SKILL
    assert take(world, sig, "skill") == [
        f".claude/skills/{name}/SKILL.md",
        f".agents/skills/{name}/SKILL.md",
    ]
    _, front, body = (repo / ".agents/skills" / name / "SKILL.md").read_text().split("---\n")
    assert yaml.safe_load(front)["name"] == name
    assert "before running pytest" in yaml.safe_load(front)["description"]
    assert "Run `uv run pytest`, not `pytest`" in body
    undo(world, sig)
    assert tree(repo) == {}


def test_only_the_clients_that_the_user_has_get_a_copy(world, sig):
    (world.home / ".codex").rmdir()
    assert take(world, sig, "skill", "--scope", "user") == [
        f".claude/skills/{PYTEST_SKILL}/SKILL.md"
    ]


def test_a_skill_of_the_same_name_is_not_overwritten(world, repo, sig):
    (repo / f".claude/skills/{PYTEST_SKILL}").mkdir(parents=True)
    assert all(f"{PYTEST_SKILL}-2" in path for path in take(world, sig, "skill"))


@given(st.text(max_size=40))
def test_front_matter_is_valid_whatever_the_words(words):
    text = skill_file(Draft(words, "text", "name", f"when: {words} #", ["Step"]), "name")
    assert yaml.safe_load(text.split("\n---\n")[0].removeprefix("---\n"))["description"].startswith(
        "Use when:"
    )


@pytest.mark.parametrize(
    ("existing", "clients", "expected"),
    [
        ({}, "both", ["AGENTS.md"]),
        ({}, "claude", [".claude/rules/ax.md"]),
        ({"AGENTS.md": "a\n"}, "claude", ["AGENTS.md"]),
        ({"CLAUDE.md": "a\n"}, "both", ["AGENTS.md", "CLAUDE.md"]),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "a\n"}, "both", ["AGENTS.md"]),
        (
            {"CLAUDE.local.md": "a\n", "AGENTS.md": "a\n"},
            "both",
            ["AGENTS.md", ".claude/rules/ax.md"],
        ),
        ({"AGENTS.override.md": "a\n"}, "both", ["AGENTS.override.md", ".claude/rules/ax.md"]),
    ],
)
def test_guidance_goes_where_each_client_reads_it(world, repo, sig, existing, clients, expected):
    for name, text in existing.items():
        (repo / name).write_text(text)
    if clients == "claude":
        (world.home / ".codex").rmdir()
    before = tree(repo)
    assert take(world, sig, "guidance") == expected
    undo(world, sig)
    assert tree(repo) == before


def test_a_symlink_and_a_mode_survive(world, repo, sig):
    (repo / "AGENTS.md").write_text("Rules\n")
    (repo / "AGENTS.md").chmod(0o640)
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    assert take(world, sig, "guidance") == ["AGENTS.md"]
    assert (repo / "CLAUDE.md").is_symlink()
    assert (repo / "AGENTS.md").stat().st_mode & 0o777 == 0o640


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from([b"\xef\xbb\xbf", b"# A", b"\r\n", b"\n", b"\xe9", b" "]), max_size=6)
)
def test_accept_keeps_every_byte_and_undo_restores_them(world, repo, sig, pieces):
    original = b"".join(pieces)
    (repo / "AGENTS.md").write_bytes(original)
    take(world, sig, "guidance")
    after = (repo / "AGENTS.md").read_bytes()
    assert after.startswith(original)
    assert after.count(b"<!-- ax:") == 1
    undo(world, sig)
    assert tree(repo) == {"AGENTS.md": original}


def test_undo_keeps_the_user_s_later_edits(world, repo, sig):
    file = repo / "AGENTS.md"
    file.write_bytes(b"# Rules\r\n")
    take(world, sig, "guidance")
    assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")
    file.write_bytes(b"Top\r\n" + file.read_bytes() + b"Bottom\r\n")
    undo(world, sig)
    assert file.read_bytes() == b"Top\r\n# Rules\r\nBottom\r\n"


@pytest.mark.parametrize("original", [None, b"Rules", b"Rules\n"])
def test_two_entries_can_be_undone_oldest_first(world, repo, sig, original):
    for number in range(2):
        Claude(repo, day(number)).run("jest", "sh: jest: not found", 127).run("npx jest")
    sigs = [each["sig"] for each in world.proposals()]
    if original:
        (repo / "AGENTS.md").write_bytes(original)
    before = tree(repo)
    for each in sigs:
        take(world, each, "guidance")
    for each in sigs:
        undo(world, each)
    assert tree(repo) == before


@pytest.mark.parametrize("form", ["skill", "guidance"])
def test_undo_leaves_what_the_user_has_reworded(world, repo, sig, form):
    file = repo / take(world, sig, form)[0]
    file.write_text(file.read_text().replace("uv run", "uv run --frozen"))
    assert "so it stays" in undo(world, sig).out
    assert "--frozen" in file.read_text()
    assert len(world.proposals()) == 1


def test_a_target_that_changed_since_the_preview_is_not_overwritten(world, repo, sig):
    (repo / "CLAUDE.md").write_text("Old\n")
    plan = accept.plan_accept(find_proposal(sig), "guidance")
    (repo / "CLAUDE.md").write_text("New\n")
    with pytest.raises(AxError, match="changed since the preview"):
        accept.accept(plan)
    assert tree(repo) == {"CLAUDE.md": b"New\n"}
    assert find_proposal(sig).status == "open"


def test_a_crash_between_two_files_is_rolled_back(world, repo, sig):
    die_on_second_write = (
        "import os; from ax_tui.ui import cli; from ax_tui.store.edits import writing as j; w, n = j.write, []\n"
        "j.write = lambda e: os._exit(9) if n else (n.append(1), w(e)); cli.main()"
    )
    arguments = ["improve", "accept", sig, "--form", "skill", "--yes"]
    assert (
        subprocess.run(
            [sys.executable, "-c", die_on_second_write, *arguments], capture_output=True
        ).returncode
        == 9
    )
    assert tree(repo)
    assert len(world.proposals()) == 1
    assert tree(repo) == {}


def test_nothing_is_written_without_a_yes(world, repo, sig):
    asked = world.run("improve", "accept", sig)
    assert (asked.code, "--yes" in asked.err) == (2, True)
    assert "uv run pytest" in asked.out
    assert "other worktrees" in asked.out
    assert world.json("improve", "accept", sig, "--dry-run")["written"] == []
    assert tree(repo) == {}


def test_a_repository_that_is_gone_needs_another_target(world, repo, sig):
    moved = world.repo("moved")
    shutil.rmtree(repo)
    assert "--repo" in world.run("improve", "accept", sig, "--yes").err
    assert take(world, sig, "guidance", "--repo", moved) == ["code/moved/AGENTS.md"]


def test_the_baseline_is_the_last_twenty_opportunities_and_stays_frozen(world, repo):
    for number in range(25):
        suite_run(repo, day(number / 10), mistake=number < 8)
    take(world, world.proposals()[0]["sig"], "guidance")
    suite_run(repo, day(9))
    world.ingest()
    (experiment,) = list_experiments()
    assert [each.mistake for each in experiment.baseline] == [True] * 3 + [False] * 17


def test_undo_closes_the_experiment_and_keeps_its_record(world, sig):
    take(world, sig, "guidance")
    assert "already accepted" in world.run("improve", "reject", sig).err
    undo(world, sig)
    assert [each.closed_at for each in list_experiments()] == [day(10).timestamp()]
    assert "no decision" in undo(world, sig).err


def test_a_rejected_lesson_never_returns_by_itself(world, repo, sig):
    world.json("improve", "reject", sig, "--reason", "Not now")
    for number in range(3):
        suite_run(world.repo(f"other{number}"), day(20 + number))
    world.set_day(400)
    assert world.proposals() == []
    assert world.json("improve", "undo", sig) == {"sig": sig, "status": "open"}


@pytest.mark.parametrize(
    ("today", "new_witness", "returns"), [(16, True, False), (18, False, False), (18, True, True)]
)
def test_a_skip_needs_seven_days_and_a_new_witness(world, repo, sig, today, new_witness, returns):
    world.json("improve", "skip", sig)
    if new_witness:
        suite_run(repo, day(11))
    world.set_day(today)
    assert bool(world.proposals()) == returns


def test_a_fix_accepted_for_one_project_is_proposed_afresh_for_another(world, sig):
    take(world, sig, "guidance")
    blog = world.repo("blog")
    for number in range(2):
        suite_run(blog, day(11 + number))
    assert [each["repository"] for each in world.proposals()] == [str(blog)]


def test_undo_says_when_the_file_has_moved(world, repo, sig):
    take(world, sig, "guidance")
    (repo / "AGENTS.md").rename(repo / "CLAUDE.md")
    assert "AGENTS.md is no longer there" in undo(world, sig).out


def test_undo_finds_an_entry_whose_bullet_a_formatter_changed(world, repo):
    guidance = repo / "CLAUDE.md"
    guidance.write_text("# Shop\n")
    sig = world.proposed(repo)
    world.accept(sig, "guidance")
    guidance.write_text(guidance.read_text().replace("\n- ", "\n*   "))
    assert "\n*   " in guidance.read_text()
    world.json("improve", "undo", sig, "--yes")
    assert guidance.read_text() == "# Shop\n"


def test_guidance_in_utf_16_with_no_bom_is_refused(world, repo):
    (repo / "CLAUDE.md").write_bytes(content := "# Shop\n".encode("utf-16-le"))
    result = world.run("improve", "accept", world.proposed(repo), "--form", "guidance", "--yes")
    assert (result.code, "not UTF-8" in result.err) == (1, True)
    assert (repo / "CLAUDE.md").read_bytes() == content
