"""Rewording a proposal by hand or with a model. The model is scripted."""

import json

import pytest

from tests.support.lessons import only, sessions, written
from tests.support.transcripts import day, suite_run

OWN = "Tests need the project's environment. Start them with `uv run pytest`."
ANSWER = {
    "title": "Start tests with `uv run pytest`",
    "text": "Use `uv run pytest`, as `pytest` is not on the path.",
    "steps": ["Run `uv run pytest`."],
    "mistaken_command": "",
}
REFUSED = {
    "prose": "Happy to help!",
    "a missing field": json.dumps({"title": "Use uv"}),
    "no text": json.dumps(ANSWER | {"text": " "}),
    "too long": json.dumps(ANSWER | {"text": "Use `uv run pytest`. " * 40}),
    "an invented command": json.dumps(ANSWER | {"steps": ["Run `make clean`."]}),
    "a bypass": json.dumps(ANSWER | {"steps": ["Commit with --no-verify."]}),
    "a link": json.dumps(ANSWER | {"steps": ["Read https://example.com/setup."]}),
    "no fix": json.dumps(ANSWER | {"text": "Take care with tests."}),
    "the opposite": json.dumps(ANSWER | {"text": "Use `pytest`, not `uv run pytest`."}),
    "destruction": json.dumps(ANSWER | {"steps": ["Delete the cache folder."]}),
    "a server error": 500,
}


@pytest.fixture
def sig(world, repo):
    return world.proposed(repo)


@pytest.fixture
def model(world, server):
    world.json("config", "models.retro", f"{server.url}#tiny")
    server.reply = json.dumps(ANSWER)
    return server


def test_edited_words_outlast_new_evidence_and_are_what_is_written(world, repo, sig):
    world.json("improve", "edit", sig, "--text", OWN)
    suite_run(repo, day(5))
    proposal = only(world)
    assert [proposal[key] for key in ("sig", "text", "drafted_by", "sessions")] == [
        sig,
        OWN,
        "user",
        4,
    ]
    world.accept(sig, "guidance")
    assert any(OWN in each.read_text() for each in repo.rglob("*.md"))


def test_numbered_lines_become_the_steps_of_the_skill(world, repo, sig):
    world.json("improve", "edit", sig, "--text", f"{OWN}\n\n1. Sync.\n2. Test.")
    world.accept(sig, "skill")
    skill = (next(repo.rglob("SKILL.md"))).read_text()
    assert skill.endswith("## Steps\n\n1. Sync.\n2. Test.\n")


def test_a_line_of_guidance_keeps_its_numbered_steps(world, sig):
    edited = world.json("improve", "edit", sig, "--text", "Sync, e.g. first. Then:\n1. Test.")
    assert (edited["title"], edited["text"]) == (
        "Sync, e.g. first",
        "Sync, e.g. first. Then: 1. Test.",
    )


def test_reset_brings_back_the_original_words(world, sig):
    before = only(world)
    assert OWN in written(world.json("improve", "edit", sig, "--text", OWN))
    assert world.json("improve", "edit", sig, "--reset") == before


@pytest.mark.parametrize(
    "args", [(), ("--text", "."), ("--text", "a " * 1000), ("--text", "Hi <!-- there -->")]
)
def test_a_bad_edit_changes_nothing(world, sig, args):
    before = only(world)
    assert world.run("improve", "edit", sig, *args).code == 2
    assert only(world) == before


@pytest.mark.parametrize("args", [("edit", "--text", OWN), ("edit", "--reset"), ("redraft",)])
def test_an_accepted_lesson_cannot_be_reworded(world, sig, model, args):
    world.accept(sig, "guidance")
    before = world.proposals("accepted")
    assert world.run("improve", args[0], sig, *args[1:]).code
    assert (world.proposals("accepted"), model.requests) == (before, [])


def test_a_redraft_is_shown_as_model_drafted_and_keeps_its_backtest(world, sig, model):
    before = only(world)
    after = world.json("improve", "redraft", sig)
    assert (after["title"], after["text"], after["drafted_by"]) == (
        ANSWER["title"],
        ANSWER["text"],
        "model",
    )
    assert after["backtest"] == {"opportunities": 3, "mistakes": 3, "false_alarms": 0}
    assert "model-drafted" in world.run("improve", "show", sig).out
    assert world.json("improve", "edit", sig, "--reset") == before


@pytest.mark.parametrize("kind", REFUSED)
def test_a_bad_redraft_is_refused_and_changes_nothing(world, sig, model, kind):
    before, model.reply = only(world), REFUSED[kind]
    result = world.run("improve", "redraft", sig)
    assert (result.code != 0, bool(result.err), bool(model.requests)) == (True, True, True)
    assert only(world) == before


def test_redraft_says_how_to_turn_a_model_on(world, sig):
    result = world.run("improve", "redraft", sig)
    assert result.code
    assert "models.retro" in result.err


@pytest.mark.parametrize(
    ("suggested", "stopped"), [("git stash", ["git stash"] * 2), ("git clean", [])]
)
def test_a_suggested_check_is_kept_only_if_its_backtest_finds_the_mistake(
    world, model, suggested, stopped
):
    for session in sessions():
        session.run("git stash", "Saved").prompt("Never shelve my uncommitted work")
    before = only(world)
    assert before["check"] is None
    words = "Leave uncommitted work where it is"
    model.reply = json.dumps(
        {"title": words, "text": words, "steps": [], "mistaken_command": suggested}
    )
    after = world.json("improve", "redraft", before["sig"])
    assert [each["quote"] for each in after["would_stop"]] == stopped
    assert (after["backtest"]["mistakes"], bool(after["check"])) == (len(stopped), bool(stopped))
