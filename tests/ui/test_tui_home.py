"""The dashboard, and a proposal at a glance."""

from contextlib import chdir

import pytest

from tests.support.experiments import accepted, verdict, work
from tests.support.priced import Priced
from tests.support.screens import running, screen_text, until
from tests.support.transcripts import Claude, day


async def test_it_tells_what_is_new_since_the_last_look(world, repo):
    Claude(repo, day(1)).prompt("Hello").run("ls")
    world.set_day(2)
    async with running(first_key="0") as pilot:
        await until(pilot, "ax has read 1 session in shop.")
    work(repo, "xxx", first_day=3)
    world.set_day(4)
    async with running(first_key="0") as pilot:
        await until(pilot, "3 sessions and 1 new proposal.")
        assert "new Run uv run pytest" in screen_text(pilot.app)
    world.set_day(5)
    async with running(first_key="0") as pilot:
        await until(pilot, "nothing new.")


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)])
async def test_a_broken_fix_and_the_trends_fit_on_one_screen(world, repo, size):
    sig = accepted(world, repo)
    work(repo, "xxxx")
    verdict(world, sig, 13)
    async with running(size, first_key="0") as pilot:
        await until(pilot, "Decide on 1 verdict")
        shown = screen_text(pilot.app)
        for part in ("1 being broken", "100% → 100%", "Guard: Run", "Failures", "Cost", "7 Pat"):
            assert part in shown
        assert pilot.app.pane.reader.max_scroll_y == 0
        await pilot.press("v")
        await until(pilot, "Suggested: ignored")


async def test_it_keeps_to_the_project_that_it_is_opened_in(world, repo):
    Claude(repo).prompt("Hello").run("ls")
    world.proposed(world.repo("other"))
    with chdir(repo):
        async with running(first_key="0") as pilot:
            await until(pilot, "1 more in other projects")
            assert "pytest" not in screen_text(pilot.app)


def test_a_preview_opens_with_what_is_written_and_ends_with_its_id(world, repo):
    sig = world.proposed(repo, sessions=5)
    lines = world.run("improve", "show", sig).out.splitlines()
    assert lines[3].startswith("Adds to AGENTS.md")
    assert lines[-1].startswith(sig.partition("__")[2][:8])
    evidence = [line for line in lines if "✗ pytest" in line or "command not found" in line]
    assert (len(evidence), "×5" in evidence[0]) == (2, True)


async def test_a_tab_counts_what_its_list_shows(world, repo):
    world.proposed(world.repo("other"))
    Claude(repo).prompt("Hello").run("ls").subagent().prompt("Look around").run("ls")
    world.ingest()
    with chdir(repo):
        async with running() as pilot:
            await until(pilot, "1 of 4, and 1 sub-agent")
            assert "Sessions 4 " in screen_text(pilot.app)
            assert "Proposals 1" not in screen_text(pilot.app)
            await pilot.press("3", "P", "enter")
            await until(pilot, "Proposals 1")


async def test_the_total_of_mistakes_is_no_less_than_an_old_proposal_s(world, repo):
    for number in (0, 1, 2, 60):
        session = Priced(repo, day(number)).prompt(f"Ticket {number}")
        session.run("pytest", "bash: pytest: command not found", 127)
        session.run("uv run pytest", "3 passed")
    world.set_day(61)
    world.ingest()
    async with running((80, 24), first_key="0") as pilot:
        await until(pilot, "In all, $0.36. All mistakes, estimated: $0.18")
        assert "used $0.09 at API prices" in screen_text(pilot.app)
        assert "~$0.18  Run uv run pytest" in screen_text(pilot.app)


async def test_an_error_and_a_fix_have_the_names_that_the_report_gives_them(world, repo):
    accepted(world, repo)
    work(repo, ".")
    for number in (10, 11):
        Claude(repo, day(number)).prompt(f"Ticket {number}").run(
            "widget sync", "error: the registry is locked by another job", 1
        )
    world.set_day(12)
    world.ingest()
    async with running((200, 60), first_key="0") as pilot:
        await until(pilot, "Recurs")
        for name in ("widget sync: error: the registry is locked", "no verdict yet", "Failures"):
            assert name in screen_text(pilot.app)
            assert name in world.run("report", "--all", "--markdown").out


async def test_no_rate_is_claimed_for_sessions_that_nobody_has_read(world, repo):
    Claude(repo).prompt("From now on, never leave a public function undocumented.").say("OK.")
    world.ingest()
    world.accept(world.proposals()[0]["sig"], "guidance")
    Claude(repo, day(11)).prompt("Add a discount").edit("cart.py")
    world.set_day(12)
    world.ingest()
    async with running(first_key="0") as pilot:
        await until(pilot, "→    ?")


def test_an_accepted_proposal_is_shown_where_it_applies(world, repo):
    other = world.repo("other")
    Claude(other).prompt("Hello").run("ls")
    sig = accepted(world, repo, "guidance", "--scope", "user")
    assert "accepted · all projects" in world.run("improve", "show", sig).out
    listed = world.run("improve", "list", "--status", "accepted", "--repo", other).out
    assert "all projects" in listed


def test_a_lesson_gives_its_evidence_as_its_proposal_does(world, repo):
    shown = world.run("lessons", "show", world.proposed(repo, sessions=5)).out
    assert (shown.count("command not found"), "✗ pytest" in shown, "×5" in shown) == (1, True, True)


def test_undo_names_a_proposal_by_its_short_id(world, repo):
    sig = world.proposed(repo)
    error = world.run("improve", "undo", sig).err
    assert f"{sig.partition('__')[2][:8]} is open" in error
    assert sig not in error


def test_a_count_of_evidence_says_when_there_is_more_than_was_read(world, repo):
    assert "×24+" in world.run("improve", "show", world.proposed(repo, sessions=26)).out
