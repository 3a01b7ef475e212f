"""Counting the sessions after an accept, and what ax makes of them."""

import pytest

from ax_tui.actions.demo.reflecting import reflect_by_script
from ax_tui.history.queries.scope import scope_at
from tests.support.experiments import accepted, verdict, work
from tests.support.lessons import only, sessions
from tests.support.screens import running, until
from tests.support.transcripts import Claude, Codex, day, suite_run


@pytest.fixture
def sig(world, repo):
    return accepted(world, repo)


@pytest.mark.parametrize(
    ("outcomes", "suggested"),
    [
        ("." * 11 + "x", "adopted"),
        ("xxx.." * 8, "partial"),
        ("x" * 13, "ignored"),
        ("." * 9, None),
    ],
)
def test_the_suggestion_follows_the_counts(world, repo, sig, outcomes, suggested):
    work(repo, outcomes)
    found = verdict(world, sig, 18)
    assert (found["suggested"], found["proof"]) == (suggested, "observed")
    assert (found["opportunities"], found["addressed"]) == (len(outcomes), outcomes.count("."))
    assert (found["baseline"]["opportunities"], found["baseline"]["mistakes"]) == (12, 12)


def test_bad_news_comes_before_any_checkpoint_and_goes_when_things_improve(world, repo, sig):
    work(repo, "xx")
    assert "2 of 2 sessions" in verdict(world, sig, 12)["reason"]
    work(repo, "x", first_day=12)
    found = verdict(world, sig, 13)
    assert (found["suggested"], found["due"]) == ("ignored", True)
    assert "ax proposes to guard it" in found["next"][0]
    work(repo, "...", first_day=13)
    assert (verdict(world, sig, 15)["suggested"], world.proposals()) == (None, [])


def test_a_drop_that_is_too_small_to_be_sure_of_is_not_ignored(world, repo):
    work(repo, "." * 10, first_day=-5)
    sig = accepted(world, repo, before=10)
    work(repo, "..x" * 6 + "...")
    assert verdict(world, sig, 18)["suggested"] is None


def test_a_drop_that_comes_late_is_not_adopted(world, repo, sig):
    work(repo, "x.x" * 4 + "." * 12)
    found = verdict(world, sig, 18)
    assert (found["suggested"], "not from the start" in found["reason"]) == ("partial", True)


def test_a_mistake_that_had_stopped_earns_nothing(world, repo):
    work(repo, "." * 10, first_day=8)
    sig = accepted(world, repo, before=8)
    work(repo, "." * 20)
    found = verdict(world, sig, 18)
    assert (found["suggested"], "before the accept" in found["reason"]) == (None, True)


@pytest.mark.parametrize(
    ("form", "folder", "told"),
    [
        ("guidance", None, "No session has begun in"),
        ("guidance", "side", "other checkouts, which lack the file. Commit it"),
        ("hook", None, "hooks are not installed. Run `ax install`"),
        ("hook", ".", "hooks did not run in them. Run `ax install`"),
    ],
)
def test_a_fix_that_reached_no_session_says_why(world, repo, form, folder, told):
    sig = accepted(world, repo, form)
    world.git(repo, "worktree", "add", "-q", repo.parent / "side")
    if folder:
        work(repo if folder == "." else repo.parent / folder, "xx")
    assert told in verdict(world, sig, 18)["reason"]


def test_a_clear_rise_is_a_regression(world, repo):
    work(repo, "." * 17, first_day=-5)
    sig = accepted(world, repo, before=3)
    work(repo, "x" * 12)
    assert verdict(world, sig, 18)["suggested"] == "regressed"


def test_a_mistake_that_comes_back_after_adoption_is_a_regression(world, repo, sig):
    work(repo, "." * 30)
    assert verdict(world, sig, 18)["suggested"] == "adopted"
    work(repo, "x" * 10, first_day=20)
    found = verdict(world, sig, 41)
    assert [each["suggested"] for each in found["checkpoints"]] == ["adopted", "regressed", None]
    assert "come back in 10 of 10" in found["reason"]


def test_only_work_that_never_meets_the_situation_makes_a_fix_needless(world, repo, sig):
    assert verdict(world, sig, 41)["suggested"] is None
    for number in range(20):
        Claude(repo, day(12 + number)).run("ls")
    found = verdict(world, sig, 41)
    assert [each["suggested"] for each in found["checkpoints"]] == [None, "no_longer_needed", None]


def test_thin_evidence_says_how_much_more_and_at_day_90_asks(world, repo, sig):
    work(repo, "....")
    early = verdict(world, sig, 18)
    assert ("about 6 more opportunities" in early["reason"], early["due"]) == (True, False)
    late = verdict(world, sig, 101)
    assert "0 of 4" in late["reason"]
    assert "lock a verdict yourself or retire" in late["reason"]
    assert (late["suggested"], late["due"]) == (None, True)


def test_the_preview_says_when_to_expect_a_verdict(world, repo):
    shown = world.run("improve", "accept", world.proposed(repo, 8), "--dry-run").out
    assert "A verdict needs about 10 more sessions" in shown
    assert "day 30" in shown


def test_a_family_is_one_opportunity(world, repo, sig):
    (session,) = work(repo, ".")
    session.subagent().run("pytest", "zsh: command not found: pytest", 127)
    session.fork().run("uv run pytest")
    found = verdict(world, sig, 18)
    assert (found["opportunities"], found["addressed"]) == (1, 0)


def test_sessions_that_never_had_the_fix_do_not_count(world, repo):
    begun = suite_run(repo, day(9), mistake=False)
    sig = accepted(world, repo)
    begun.at = day(12)
    begun.run("pytest", "zsh: command not found: pytest", 127)
    world.git(repo, "worktree", "add", "-q", repo.parent / "side")
    work(repo.parent / "side", "xx")
    work(world.repo("other"), "x")
    work(repo, ".")
    found = verdict(world, sig, 18)
    assert (found["opportunities"], found["addressed"]) == (1, 1)
    assert "2 sessions in scope that the fix did not reach" in found["caveats"][0]


def test_the_start_hook_s_record_counts_a_worktree(world, repo, sig):
    world.json("install", "--yes")
    world.git(repo, "worktree", "add", "-q", repo.parent / "side")
    (session,) = work(repo.parent / "side", ".")
    world.set_day(11)
    with world.no_worker():
        assert "uv run" in world.hook("SessionStart", session.payload())["additionalContext"]
    assert verdict(world, sig, 18)["opportunities"] == 1


def test_a_client_that_has_no_copy_is_not_exposed(world, repo):
    (world.home / ".codex").rmdir()
    sig = accepted(world, repo, "skill")
    Codex(repo, day(11)).run("uv run pytest")
    work(repo, "..")
    assert verdict(world, sig, 18)["opportunities"] == 2


def test_a_session_read_late_lands_in_its_own_window(world, repo, sig):
    work(repo, "..", first_day=20)
    verdict(world, sig, 41)
    work(repo, "x", first_day=12)
    work(repo, ".", first_day=9)
    found = verdict(world, sig, 41)
    assert [each["opportunities"] for each in found["checkpoints"]] == [1, 3, None]
    assert found["baseline"]["opportunities"] == 12


def test_an_edited_or_deleted_artifact_is_noticed(world, repo, sig):
    work(repo, "..")
    file = repo / "AGENTS.md"
    file.write_text(file.read_text().replace("Run", "Do run"))
    assert verdict(world, sig, 13)["artifact"] == "edited"
    file.unlink()
    assert verdict(world, sig, 14)["artifact"] == "deleted"
    work(repo, "xxx", first_day=15)
    assert verdict(world, sig, 18)["opportunities"] == 2


def test_the_counts_outlive_the_transcripts_and_the_graph(world, repo, sig):
    later = work(repo, "." * 12)
    before = verdict(world, sig, 18)
    for path in [*world.data.glob("graph.db*"), *(each.path for each in later)]:
        path.unlink()
    after = verdict(world, sig, 18)
    assert after["sessions"] == before["sessions"]
    assert after["suggested"] == "adopted"


def test_a_stopped_call_is_addressed_only_if_the_fix_follows(world, repo):
    sig = accepted(world, repo, "hook")
    denial = "PreToolUse:Bash hook error: [ax guard 1a2b3c4d] Run `uv run pytest`"
    stopped = [
        Claude(repo, day(11 + number)).tool("Bash", {"command": "pytest"}, denial, failed=True)
        for number in range(3)
    ]
    stopped[0].run("uv run pytest", "3 passed")
    stopped[1].run("pytest", "3 passed")
    found = verdict(world, sig, 18)
    assert [found[key] for key in ("prevented", "addressed", "false_alarms")] == [3, 1, 1]


def ask_for_a_release(session):
    session.prompt("What changed?").say("The cart.").prompt("Cut a release")
    return session.run("npm version patch").run("npm pack").run("git tag v1").say("Done.")


def test_a_request_is_addressed_when_its_skill_is_used(world, repo):
    for number in range(3):
        ask_for_a_release(Claude(repo, day(number)))
    world.ingest()
    reflect_by_script(scope_at(str(repo)))
    sig = only(world)["sig"]
    name = world.accept(sig, "skill")[0].split("/")[-2]
    ask_for_a_release(Claude(repo, day(11)))
    ask_for_a_release(Claude(repo, day(12))).tool("Skill", {"skill": name}, "Launching skill")
    Codex(repo, day(13)).prompt("Ship it").run(f"cat .agents/skills/{name}/SKILL.md")
    Claude(repo, day(14)).run("ls")
    found = verdict(world, sig, 18)
    assert (found["measure"], found["opportunities"], found["addressed"]) == ("request", 3, 2)
    assert "used in 2 of 3 sessions" in found["reason"]
    assert "whether the skill is used" in found["caveats"][0]
    assert found["effort"] == {
        "before": {"sessions": 3, "calls": 3, "corrections": 0},
        "after": {"sessions": 2, "calls": 1, "corrections": 0},
    }


def test_a_lesson_with_no_check_is_judged_by_recurrence_and_marked_weaker(world, repo):
    rule = "From now on, always explain a design choice before you write the code"
    for session in sessions(2, repo):
        session.run("ls").prompt(rule)
    sig = only(world)["sig"]
    world.accept(sig, "guidance")
    later = [each.run("ls") for each in sessions(3, repo, first_day=11)]
    later[0].prompt(rule)
    found = verdict(world, sig, 18)
    assert (found["measure"], found["opportunities"], found["addressed"]) == ("recurrence", 3, 2)
    assert "silence proves nothing" in found["caveats"][0]


def test_any_verdict_can_be_locked_and_the_history_is_kept(world, repo, sig):
    work(repo, "." * 12)
    assert verdict(world, sig, 18)["due"]
    world.json("improve", "verdict", sig, "--set", "partial")
    found = world.json("improve", "verdict", sig, "--set", "adopted")
    assert [each["verdict"] for each in found["history"]] == ["partial", "adopted"]
    assert (found["locked"], found["due"]) == ("adopted", False)
    assert found["saved"]["calls"] == 12
    assert world.run("improve", "verdict", "--set", "adopted").code == 2


def test_a_proposal_that_was_never_accepted_has_no_verdict(world, repo):
    result = world.run("improve", "verdict", world.proposed(repo))
    assert (result.code, "has no experiment" in result.err) == (1, True)


async def test_one_key_locks_the_suggestion_and_another_overrules_it(world, repo, sig):
    later = work(repo, "." * 12)
    verdict(world, sig, 18)
    async with running((140, 60)) as pilot:
        await until(pilot, "4 Experiments 1")
        await pilot.press("4")
        await until(pilot, "┃accepted┃ ✓✓✓")
        assert later[0].id[:8] in pilot.app.pane.reader.text
        await pilot.press("a")
        await until(pilot, "Locked as adopted.")
        await pilot.press("v", "2")
        await until(pilot, "Locked as partial.")
        await pilot.press("v", "3", "u")
        await until(pilot, "Undone: Locked as ignored.")
    assert len(verdict(world, sig, 18)["history"]) == 2


@pytest.mark.parametrize(
    "result", [("3 passed", 0), ("ModuleNotFoundError: No module named 'cart'", 1)]
)
def test_sessions_that_take_the_old_way_and_miss_its_error_prove_nothing(world, repo, sig, result):
    for number in range(12):
        Claude(repo, day(11 + number / 4)).run("pytest", *result)
    found = verdict(world, sig, 18)
    assert (found["suggested"], found["opportunities"]) == (None, 0)
    assert "12 sessions that took the old way" in found["caveats"][0]


def test_sessions_after_the_last_checkpoint_are_told_apart(world, repo, sig):
    work(repo, "." * 12)
    work(repo, "x" * 9, first_day=45)
    found = verdict(world, sig, 95)
    assert (found["suggested"], "in 9 of 9 sessions" in found["caveats"][0]) == ("adopted", True)


def test_a_past_checkpoint_is_not_rewritten_but_the_fix_stays_once_it_is_needed(world, repo, sig):
    for number in range(20):
        Claude(repo, day(12 + number)).run("ls")
    work(repo, ".", first_day=50)
    assert verdict(world, sig, 51)["checkpoints"][1]["suggested"] == "no_longer_needed"
    assert world.proposals() == []


def test_a_finding_that_the_check_misses_still_counts(world, repo):
    def complained(at):
        session = Claude(repo, at).prompt("Add a cart").edit("cart.js").say("Done.")
        session.prompt("Never run `make clean`")

    for number in range(2):
        complained(day(number))
    sig = only(world)["sig"]
    world.accept(sig, "guidance")
    complained(day(11))
    found = verdict(world, sig, 18)
    assert found["measure"] == "check"
    assert (found["baseline"]["mistakes"], found["after"]["mistakes"]) == (2, 1)


def test_accepting_again_leaves_the_helped_sessions_out_of_the_baseline(world, repo, sig):
    work(repo, "." * 20)
    verdict(world, sig, 18)
    world.json("improve", "undo", sig, "--yes")
    world.accept(sig, "skill")
    assert verdict(world, sig, 18)["baseline"]["rate"] == 1


def test_no_saving_is_claimed_without_a_proven_drop(world, repo, sig):
    work(repo, "....")
    assert verdict(world, sig, 18)["saved"] == {"calls": 0, "tokens": 0}
