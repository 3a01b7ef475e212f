"""Transcripts, search and insights in the app."""

import pytest

from tests.support.screens import running, screen_text, until
from tests.support.transcripts import Claude, day, suite_run


@pytest.fixture
def long_session(repo):
    session = Claude(repo).prompt("Tidy the shop")
    for number in range(120):
        session.run(f"echo {number}", f"printed {number}", code=int(number in (30, 90)))
    return session.say("The zebra crossing is painted.").run("ls")


async def test_search_jumps_to_the_turn_and_escape_comes_back(long_session):
    async with running() as pilot:
        await pilot.press("slash", *"zebr")
        await until(pilot, "zebra crossing")
        await pilot.press("enter")
        await until(pilot, "turn 122 of 123")
        await pilot.press("escape")
        await until(pilot, "1 match")


async def test_search_opens_a_lesson_s_proposal_and_a_commit_with_no_session(world, repo):
    world.commit(repo, "Paint the giraffe", day(-3))
    world.proposed(repo)
    async with running() as pilot:
        await pilot.press("slash", *"giraffe")
        await until(pilot, "1 match")
        await pilot.press("enter")
        await until(pilot, "No session is linked to it")
        await pilot.press("escape", "ctrl+u", *"on the PATH")
        await until(pilot, "lesson ·")
        await pilot.press("enter")
        await until(pilot, "Backtest")
        assert pilot.app.pane.id == "proposals"


async def test_one_key_jumps_between_frictions_and_a_card_unfolds(long_session):
    async with running() as pilot:
        await pilot.press("enter")
        await until(pilot, "2 frictions · turn 1 of")
        await pilot.press("n", "n")
        await until(pilot, "turn 92 of")
        assert "│ printed 90" not in screen_text(pilot.app)
        await pilot.press("enter")
        await until(pilot, "│ printed 90")
        await pilot.press("n", "o")
        await until(pilot, "│ printed 31")


async def test_a_sub_agent_unfolds_in_place(repo):
    parent = Claude(repo).prompt("Delegate")
    parent.subagent().prompt("Audit the cart").say("No bugs found")
    parent.tool("Agent", {"description": "Audit"}, "Done").say("All clear")
    async with running() as pilot:
        await until(pilot, "↳ Audit the cart")
        await pilot.press("enter")
        await until(pilot, "▸ sub-agent")
        await pilot.press("j", "enter")
        await until(pilot, "┆   No bugs found")
        await pilot.press("enter")
        await until(pilot, lambda: "No bugs" not in screen_text(pilot.app))


async def test_a_live_session_is_followed_only_from_its_end(long_session):
    async with running() as pilot:
        await pilot.press("enter")
        await until(pilot, "turn 1 of 123")
        long_session.say("First news")
        await until(pilot, "turn 1 of 124")
        await pilot.press("G")
        long_session.say("Second news")
        await until(pilot, "turn 125 of 125 · following")


async def test_the_resume_command_is_copied_with_one_key(repo):
    session = Claude(repo).prompt("Hello")
    async with running() as pilot:
        await pilot.press("y")
        assert pilot.app.clipboard == f"cd {repo} && claude --resume {session.id}"


async def test_evidence_opens_its_turn_and_escape_comes_back(world, repo):
    world.proposed(repo)
    async with running() as pilot:
        await pilot.press("3")
        await until(pilot, "Evidence")
        await pilot.press("enter", "enter")
        await until(pilot, "│ zsh: command not found: pytest")
        assert "2026-05-06" in screen_text(pilot.app)
        await pilot.press("escape")
        await until(pilot, "Evidence")


async def test_a_session_shows_its_commits_and_skills(repo):
    session = Claude(repo).prompt("/ship it")
    session.run("git commit -m 'Ship the cart'", "[main 1a2b3c4] Ship the cart")
    async with running() as pilot:
        await until(pilot, "1a2b3c4 Ship the cart (by sha, turn 2)")
        await until(pilot, "ship (delivery)")


async def test_insights_are_charts_whose_bars_open_a_turn(repo):
    suite_run(repo)
    async with running() as pilot:
        await pilot.press("5", "j")
        await until(pilot, "██████████    1  pytest")
        await pilot.press("enter", "enter")
        await until(pilot, "turn 2 of 4")
