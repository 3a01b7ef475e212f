"""`ax aar` and `ax flag`."""

import json
import os
import pty

import pytest

from tests.support.screens import running, until
from tests.support.transcripts import suite_run
from tests.support.world import tree

RULE = "After ./deploy.sh, compare `svc version` on each host with the build hash"
FIX = {"path": "CLAUDE.md", "old": "./deploy.sh\n", "new": f"./deploy.sh\n- {RULE}\n"}
REVIEW = {
    "expected": "All hosts update",
    "actual": "cron stayed old",
    "why": "No check",
    "next": RULE,
}


@pytest.fixture
def guidance(here):
    (here / "CLAUDE.md").write_bytes(b"# Rules\r\n\r\n- Deploy with ./deploy.sh\r\n- Be kind\r\n")
    return here / "CLAUDE.md"


def aar(world, *flags, **changes):
    return world.run(
        "aar", "--json", *flags, stdin=json.dumps(REVIEW | {"tags": ["deploy"]} | changes)
    )


def test_a_fix_plan_is_applied_once_measured_and_undone(world, here, guidance):
    (sig,) = json.loads(aar(world, "--yes", fixes=[FIX]).out)["proposals"]
    assert (here / "LESSONS.md").read_text() == (
        f"# Lessons\n\n## 2026-05-14 -- {RULE}\n\n- Expected: All hosts update\n- Actual: cron stayed old\n"
        "- Why: No check\n- tags: deploy, fix-applied\n"
    )
    assert f"./deploy.sh\r\n- {RULE}\r\n- Be kind".encode() in guidance.read_bytes()
    written = tree(here)
    assert (aar(world, "--yes", fixes=[FIX]).code, tree(here)) == (0, written)
    assert world.json("improve", "verdict", sig)["artifact"] == "intact"
    assert world.json("prime", "--client", "claude")["text"] == ""
    guidance.write_bytes(b"Mine\r\n" + guidance.read_bytes())
    world.json("improve", "undo", sig, "--yes")
    assert (RULE in guidance.read_text(), "LESSONS.md" in guidance.read_text()) == (False, True)
    assert (here / "LESSONS.md").read_text().endswith("- tags: deploy\n")


def test_without_a_yes_no_file_changes_and_the_review_waits_as_a_proposal(world, here, guidance):
    before = tree(here)
    assert (aar(world, "--dry-run", fixes=[FIX]).code, world.proposals()) == (0, [])
    assert (aar(world, fixes=[FIX]).code, tree(here)) == (2, before)
    world.json("improve", "accept", world.proposals()[0]["sig"], "--yes")
    assert (RULE in guidance.read_text(), "fix-applied" in (here / "LESSONS.md").read_text()) == (
        True,
        True,
    )


def test_a_review_with_no_fix_is_tagged_once_its_proposal_is_accepted(world, here):
    (sig,) = json.loads(aar(world, "--yes").out)["proposals"]
    assert "fix-applied" not in (here / "LESSONS.md").read_text()
    world.accept(sig, "guidance")
    assert (here / "LESSONS.md").read_text().count("fix-applied") == 1


@pytest.mark.parametrize(
    ("fix", "said"),
    [
        ({"path": "deploy.sh", "new": "x"}, "may edit only"),
        ({"path": "README.md", "new": "x"}, "may edit only"),
        ({"path": ".claude/settings.json", "new": "x"}, "may edit only"),
        ({"path": ".claude/skills/a/run.sh", "new": "x"}, "may edit only"),
        ({"path": "../CLAUDE.md", "new": "x"}, "may edit only"),
        ({"path": ".claude/rules/link.md", "new": "x"}, "it leads to"),
        ({"path": "CLAUDE.md", "old": "absent", "new": "x"}, "does not have it"),
        ({"path": "CLAUDE.md", "old": "e", "new": "zz"}, "times"),
        ({"path": "CLAUDE.md", "new": "Commit with --no-verify"}, "safeguard"),
    ],
)
def test_a_fix_that_may_not_be_made_refuses_the_whole_plan(world, here, guidance, fix, said):
    (here / ".claude/rules").mkdir(parents=True)
    (here / "deploy.sh").write_text("#!/bin/sh")
    (here / ".claude/rules/link.md").symlink_to(here / "deploy.sh")
    before, result = tree(world.home), aar(world, "--yes", fixes=[FIX, fix])
    assert (result.code, said in result.err, tree(world.home), world.proposals()) == (
        1,
        True,
        before,
        [],
    )


@pytest.mark.parametrize(
    "vague",
    [
        "Write better code",
        "Be more careful next time",
        "Test more thoroughly",
        "Improve communication",
    ],
)
def test_a_vague_lesson_is_sent_back(world, here, vague):
    result = aar(world, "--yes", next=vague)
    assert (result.code, "too vague to check" in result.err, tree(here)) == (1, True, {})


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "heading", ["## 2026-01-02 -- {}", "### 2 Jan 2026 — {}.", "## [01/02/2026] {}", "## {}"]
)
def test_an_owner_s_own_file_is_kept_and_its_lessons_are_known(world, here, end, heading):
    lines = ["\ufeffWhat we learned", "", heading.format(RULE.upper()), "* **Tags:** mine", ""]
    own = end.join(lines).encode() + b"caf\xe9"
    (here / "lessons.md").write_bytes(own)
    aar(world, "--yes")
    assert ((here / "lessons.md").read_bytes(), (here / "LESSONS.md").exists()) == (own, False)
    aar(world, "--yes", next="Run `make seed` after each migration")
    added = (here / "lessons.md").read_bytes().removeprefix(own)
    assert f"-- Run `make seed` after each migration{end}{end}- Expected".encode() in added


def test_a_person_is_asked_the_questions_starting_from_the_session_s_friction(world, here):
    suite_run(here)
    world.ingest()
    ours, theirs = pty.openpty()
    os.write(ours, b"Tests run\n\nNo venv\nDo better\nRun tests with `uv run pytest`\n\ny\n")
    _, err = world.spawn("aar", stdin=theirs, text=True).communicate(timeout=60)
    assert "too vague" in err
    assert "- Actual: `pytest` was not found" in (here / "LESSONS.md").read_text()


async def test_the_app_has_the_review_as_a_form_on_a_retro(world, repo):
    suite_run(repo)
    async with running(first_key="2") as pilot:
        await pilot.press("r", *"Pass", "enter", "enter", *"Venv", "enter", *"Do better", "ctrl+s")
        await until(pilot, "too vague")
        await pilot.press("escape", "ctrl+u", *"Use `uv`", "enter", "enter", *"AGENTS.md", "ctrl+s")
        await until(pilot, "+- Actual: `pytest` was not found")
        await pilot.press("enter")
        await until(pilot, "The review is written")
    assert "- Use `uv`" in (repo / "AGENTS.md").read_text()


def entries(world, *arguments, stdin=""):
    found = world.json(*arguments, stdin=stdin)["entries"]
    shown = [world.json("diary", "show", each["id"]) for each in found]
    return {each["kind"]: each | each["body"] for each in shown}


FLAGS = [
    "I did only one client.\nThe human said: always regenerate the Go client too.",
    "I did only one client. The user told me to always regenerate the Go client too",
    "**What happened:** I did only one client\n## Fix\nAlways regenerate the Go client too\n\nThanks",
    '{"whatHappened": "I did only one client", "fix": "Always regenerate the Go client too"}',
]


@pytest.mark.parametrize("text", FLAGS)
def test_a_flag_stores_two_linked_entries_and_proposes_the_fix(world, here, text):
    found = entries(world, "incident", stdin=text)
    assert (found["episodic"]["raw"], found["semantic"]["relations"][0]["id"]) == (
        text,
        found["episodic"]["id"],
    )
    assert found["episodic"]["what_happened"].startswith("I did only one client")
    assert entries(world, "oops", text) == found
    assert [each["text"] for each in world.proposals()] == ["Always regenerate the Go client too."]


def test_a_flag_adds_its_surroundings_and_keeps_no_secret(world, here):
    session, key = suite_run(here), "ghp_" + "a1B2c3D4e5" * 4
    world.ingest()
    os.environ["CLAUDE_CODE_SESSION_ID"] = session.id
    (here / "notes.txt").write_text(
        f"It broke api/cart.py with {key}\nSeverity: critical\nTags: api, ci"
    )
    found = entries(world, "flag", "--input", "notes.txt")
    incident = found.pop("episodic")
    assert [incident[each] for each in ("branch", "dirty_files", "severity", "paths", "tags")] == [
        *("main", ["notes.txt"], "high", ["api/cart.py"], ["api", "ci"])
    ]
    assert "command not found" in incident["recent_failures"][0]
    assert (found, key in json.dumps(incident)) == ({}, False)


def test_a_bare_flag_teaches_and_a_long_one_is_refused(world):
    assert ("Guardrails" in world.run("flag").out, world.data.exists()) == (True, False)
    assert world.run("flag", stdin="x" * 50_001).code == 2
    assert world.run("flag", stdin="x" * 50_000).code == 0


def test_a_model_structures_a_flag_and_its_failure_loses_nothing(world, here, server):
    world.json("config", "models.retro", server.url)
    server.reply = json.dumps(
        {"root_cause": "Two generators", "fix": "Run `make clients` after an API change"}
    )
    found = entries(world, "flag", "The Go client was stale")
    assert (found["episodic"]["root_cause"], found["semantic"]["fix"][:18]) == (
        "Two generators",
        "Run `make clients`",
    )
    server.reply = 500
    assert set(entries(world, "flag", FLAGS[0])) == {"episodic", "semantic"}


def test_a_fix_that_shortens_is_made_once_and_one_that_misquotes_is_refused(world, guidance):
    misquoted = {"path": "CLAUDE.md", "old": "- Be rude", "new": "- Be kind"}
    assert "does not have it" in aar(world, "--yes", fixes=[misquoted]).err
    shorter = {"path": "CLAUDE.md", "old": "Deploy with ./deploy.sh", "new": "./deploy.sh"}
    assert [aar(world, "--yes", fixes=[shorter]).code for _ in range(2)] == [0, 0]
    assert "\n- ./deploy.sh\n" in guidance.read_text()


@pytest.mark.parametrize("known", ["Run `seed` before `migrate`", "Run `migrate` after `seed`"])
def test_the_opposite_order_is_another_lesson(world, here, known):
    (here / "LESSONS.md").write_text(f"## 2026-01-01 -- {known}\n")
    aar(world, "--yes", next="Run `migrate` before `seed`")
    assert (here / "LESSONS.md").read_text().count("## ") == 2


@pytest.mark.parametrize(
    "text",
    [
        'The user said "the build in src/app.py is slow".',
        'The user said "why did you run make clean?"',
        "The user told me to skip `make lint` for now.",
    ],
)
def test_talk_that_corrects_nothing_is_not_proposed(world, here, text):
    assert (set(entries(world, "flag", text)), world.proposals()) == ({"episodic"}, [])


def test_a_scope_that_only_starts_with_all_stays_in_the_project(world, here):
    found = entries(world, "flag", "Fix: Run `make clients` first\nScope: all API handlers")
    assert found["semantic"]["scope"] == "project"
