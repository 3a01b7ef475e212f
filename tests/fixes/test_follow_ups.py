"""What each verdict leads to, and taking that back."""

from contextlib import chdir
from pathlib import Path

import pytest

from tests.support.experiments import accepted, follow_up, verdict, work
from tests.support.transcripts import Claude, day
from tests.support.world import tree


def test_a_rule_broken_in_all_13_sessions_is_ignored_and_gets_a_guard(world, repo):
    sig = accepted(world, repo)
    work(repo, "x" * 13)
    assert verdict(world, sig, 18)["suggested"] == "ignored"
    guard, files = follow_up(world), tree(repo)
    assert (guard["purpose"], guard["form"]) == ("guard", "hook")
    world.json("improve", "accept", guard["sig"], "--yes")
    assert tree(repo) == files
    work(repo, "..", first_day=19)
    assert verdict(world, sig, 21)["opportunities"] == 13
    assert "guard that backs it up stays" in world.run("improve", "undo", sig, "--dry-run").out


def test_rejecting_a_follow_up_leaves_the_fix_alone(world, repo):
    sig = accepted(world, repo)
    work(repo, "x" * 13)
    verdict(world, sig, 18)
    world.json("improve", "reject", follow_up(world)["sig"])
    assert (world.proposals(), [each["sig"] for each in world.proposals("accepted")]) == ([], [sig])


def test_more_of_the_old_mistake_calls_for_a_guard_and_no_revert(world, repo):
    work(repo, "." * 17, first_day=-5)
    sig = accepted(world, repo, before=3)
    work(repo, "x" * 12)
    assert verdict(world, sig, 18)["suggested"] == "regressed"
    world.json("improve", "verdict", sig, "--set", "regressed")
    assert follow_up(world)["purpose"] == "guard"


@pytest.mark.parametrize(
    ("command", "output", "purposes"),
    [
        ("uv run pytest -q", "zsh: command not found: uv", ["revert"]),
        ("uv run pytest -q", "FAILED tests/test_cart.py::test_total\n1 failed", []),
        ("poetry run pytest", "zsh: command not found: poetry", []),
    ],
)
def test_a_fix_is_reverted_when_following_it_fails(world, repo, command, output, purposes):
    sig = accepted(world, repo)
    for number in range(3):
        Claude(repo, day(11 + number)).run(command, output, 1 if "FAILED" in output else 127)
    verdict(world, sig, 15)
    assert [each["purpose"] for each in world.proposals()] == purposes


def test_a_revert_restores_the_file_and_its_undo_resumes_the_experiment(world, repo):
    (repo / "AGENTS.md").write_bytes(b"\xef\xbb\xbf# Shop\r\n")
    original = tree(repo)
    sig = accepted(world, repo)
    with_fix = tree(repo)
    world.json("improve", "verdict", sig, "--set", "regressed")
    revert = follow_up(world)
    world.json("improve", "accept", revert["sig"], "--yes")
    assert (revert["purpose"], tree(repo)) == ("revert", original)
    assert verdict(world, sig, 11)["closed_at"]
    world.json("improve", "undo", revert["sig"], "--yes")
    assert (tree(repo), verdict(world, sig, 11)["closed_at"]) == (with_fix, None)


def test_a_needless_fix_is_retired_with_the_tokens_that_frees(world, repo):
    sig = accepted(world, repo, "skill")
    world.json("improve", "verdict", sig, "--set", "no_longer_needed")
    retire = follow_up(world)
    assert (retire["purpose"], "tokens of context" in retire["text"]) == ("retire", True)
    world.json("improve", "accept", retire["sig"], "--yes")
    assert tree(repo) == {}


def test_a_follow_up_is_withdrawn_with_its_verdict(world, repo):
    sig = accepted(world, repo)
    world.json("improve", "verdict", sig, "--set", "regressed")
    revert = follow_up(world)
    world.json("improve", "verdict", sig, "--set", "adopted")
    assert world.proposals() == []
    assert "no longer stands" in world.run("improve", "accept", revert["sig"], "--yes").err


def test_a_guard_that_keeps_being_overridden_is_retired(world, repo):
    sig = accepted(world, repo, "hook")
    denial = "PreToolUse:Bash hook error: [ax guard 1a2b3c4d] Run `uv run pytest`"
    for number in range(3):
        session = Claude(repo, day(11 + number))
        session.tool("Bash", {"command": "pytest"}, denial, failed=True).run("pytest", "3 passed")
    assert verdict(world, sig, 15)["false_alarms"] == 3
    assert follow_up(world)["purpose"] == "retire"


def test_a_locked_verdict_reorders_what_is_primed(world, repo):
    first = accepted(world, repo, "hook")
    for number in range(3):
        Claude(repo, day(number)).run("jest", "sh: jest: not found", 127).run("npx jest")
    world.accept(follow_up(world)["sig"], "hook")

    def leader():
        text = world.json("prime")["text"]
        return min(("pytest", "jest"), key=text.index)

    with chdir(repo):
        assert leader() == "pytest"
        world.json("improve", "verdict", first, "--set", "ignored")
        assert leader() == "jest"


def test_an_undone_guard_s_work_is_not_credited_to_the_guidance(world, repo):
    sig = accepted(world, repo)
    work(repo, "x" * 13)
    verdict(world, sig, 18)
    guard = follow_up(world)["sig"]
    world.json("improve", "accept", guard, "--yes")
    work(repo, "." * 30, first_day=19)
    assert verdict(world, sig, 25)["due"] is False
    world.json("improve", "undo", guard, "--yes")
    assert verdict(world, sig, 41)["suggested"] == "ignored"


def test_sessions_between_a_retirement_and_its_undo_do_not_count(world, repo):
    sig = accepted(world, repo)
    world.json("improve", "verdict", sig, "--set", "no_longer_needed")
    retire = follow_up(world)["sig"]
    world.json("improve", "accept", retire, "--yes")
    work(repo, "x" * 12)
    world.set_day(15)
    world.json("improve", "undo", retire, "--yes")
    work(repo, ".", first_day=16)
    assert verdict(world, sig, 18)["opportunities"] == 1


def test_a_quiet_month_does_not_retire_a_safety_rule(world, repo):
    Claude(repo).run("git push --force").prompt("From now on, never use `git push --force`")
    sig = follow_up(world)["sig"]
    world.accept(sig, "guidance")
    for number in range(22):
        Claude(repo, day(11 + number)).run("ls")
    assert (verdict(world, sig, 41)["suggested"], world.proposals()) == ("no_longer_needed", [])


@pytest.mark.parametrize("change", [lambda f: f.write_text("- Mine " + f.read_text()), Path.unlink])
def test_undoing_a_revert_leaves_what_the_user_had_changed(world, repo, change):
    sig = accepted(world, repo)
    change(repo / "AGENTS.md")
    files = tree(repo)
    world.json("improve", "verdict", sig, "--set", "regressed")
    revert = follow_up(world)["sig"]
    world.json("improve", "accept", revert, "--yes")
    world.json("improve", "undo", revert, "--yes")
    assert (tree(repo), verdict(world, sig, 11)["closed_at"]) == (files, None)


def test_a_hint_is_judged_by_whether_its_error_comes_again(world, repo):
    world.json("install", "--yes")
    sig = accepted(world, repo, "hint")
    error = "zsh: command not found: pytest"
    for number, times in enumerate((1, 2, 2, 2)):
        session = Claude(repo, day(11 + number))
        for _ in range(times):
            session.run("pytest", error, 127)
        call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
        with world.no_worker():
            world.hook(
                "PostToolUseFailure", session.payload(**call, error=f"Exit code 127\n{error}")
            )
    work(repo, "..", first_day=15)
    found = verdict(world, sig, 16)
    assert (found["measure"], found["opportunities"], found["addressed"]) == ("recovery", 4, 1)
    assert (found["suggested"], follow_up(world)["purpose"]) == ("ignored", "guard")
    assert found["reason"].endswith("against 0 of 12 before: no lower than before.")
