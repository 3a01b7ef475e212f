"""Filters, wording and reasons in the Proposals pane, and the Retros pane."""

import json
import os

import pytest

from tests.support.screens import running, screen_text, until
from tests.support.transcripts import Claude, day, suite_run


async def test_it_starts_at_the_current_repository_and_filters_by_project_and_form(world, here):
    blog = world.repo("blog")
    for number in range(2):
        suite_run(here, day(number))
        Claude(blog, day(3)).run("jest", "sh: jest: not found", 127).run("npx jest")
    world.ingest()
    async with running(first_key="3") as pilot:
        await until(pilot, "Open proposals in shop")
        assert "npx jest" not in screen_text(pilot.app)
        await pilot.press("P", "enter")
        await until(pilot, "of 2")
        await pilot.press("P", "j", "enter")
        await until(pilot, "Open proposals in blog")
        await pilot.press("F", "F")
        await until(pilot, "No open skill proposals")


async def test_a_reason_is_kept_with_a_rejection(world, repo):
    world.proposed(repo)
    async with running(first_key="3") as pilot:
        await pilot.press("R", *"fixed in 3", "enter", "v", "v")
        await until(pilot, "Rejected because")
        await until(pilot, "fixed in 3")


async def test_the_words_can_be_edited_in_place_or_in_an_editor(world, repo):
    world.proposed(repo)
    os.environ["EDITOR"] = "printf 'Use <!-- uv' >"
    async with running(first_key="3") as pilot:
        await pilot.press("e", "ctrl+o")
        await until(pilot, "Use <!-- uv")
        await pilot.press("ctrl+s")
        await until(pilot, "with no HTML comment")
        await pilot.press("ctrl+k", *"Go through uv", "ctrl+s")
        await until(pilot, "Saved your wording")
    assert world.proposals()[0]["text"] == "Go through uv"


async def test_a_trial_can_be_started_from_the_dialog(world, repo):
    sig = world.proposed(repo)
    async with running(first_key="3") as pilot:
        await pilot.press("a", "t")
        await until(pilot, "A random half of sessions")
        await pilot.press("enter")
        await until(pilot, "Accepted.")
    assert world.json("improve", "verdict", sig)["proof"] == "randomised"


async def test_n_and_p_step_through_the_unread_retros_which_stay_read(repo):
    sessions = [Claude(repo, day(number)).prompt(f"Session {number}") for number in range(4)]
    sessions[3].subagent().prompt("An errand")
    async with running(first_key="2") as pilot:
        await until(pilot, "Retros 3")
        await pilot.press("n")
        await until(pilot, "Retros 2")
        assert pilot.app.pane.rows.current == sessions[2].id
        await pilot.press("G")
        await until(pilot, "Retros 1")
        await pilot.press("p")
        await until(pilot, "Asked: “Session 1”")
        await pilot.press("p")
        await until(pilot, "No unread retro above")
    sessions[0].say("One more thing")
    async with running() as pilot:
        await until(pilot, "Retros 1")


@pytest.mark.parametrize(
    ("downs", "title", "is_checked"),
    [
        (99, "Run `uv run pytest`, not `pytest`", True),
        (0, "Start with what was tried before: Asked", False),
    ],
)
async def test_one_key_turns_a_retro_s_item_into_a_proposal(world, repo, downs, title, is_checked):
    session = suite_run(repo)
    async with running(first_key="2") as pilot:
        await until(pilot, "Next")
        await pilot.press("enter", *"j" * min(downs, 9), "a")
        await until(pilot, "Proposed. Press a")
        await until(pilot, "Why")
    (proposal,) = world.proposals()
    shown = world.json("improve", "show", proposal["sig"])
    assert (proposal["title"].startswith(title), bool(shown["check"])) == (True, is_checked)
    assert (proposal["sessions"], shown["evidence"][0]["session"]) == (1, session.id)


async def test_a_proposed_item_gains_later_witnesses(world, repo):
    def leave_a_retro(number):
        session = Claude(repo, day(number)).prompt("Hello")
        retro = json.dumps({"next": ["Regenerate the price list after a migration"]})
        world.json("retro", "--session", session.id, "--author", "agent", stdin=retro)

    leave_a_retro(0)
    assert world.proposals() == []
    async with running(first_key="2") as pilot:
        await until(pilot, "Regenerate")
        await pilot.press("enter", "a")
        await until(pilot, "Proposed.")
    (first,) = world.proposals()
    leave_a_retro(1)
    assert [(each["sig"], each["sessions"]) for each in world.proposals()] == [(first["sig"], 2)]
