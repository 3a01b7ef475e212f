"""Filters, wording and reasons in the Proposals pane, and the Retros pane."""

import json
import os
import re
from datetime import UTC, datetime

from ax_tui.history.queries import unread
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
        await until(pilot, "cannot hold an HTML comment")
        await pilot.press("escape", "home", "ctrl+k", *"Go through uv", "ctrl+s")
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


def first_look(world, monkeypatch, at):
    with monkeypatch.context() as earlier:
        earlier.setenv("AX_NOW", datetime.fromtimestamp(at, UTC).isoformat())
        world.ingest()


async def test_history_from_before_the_first_look_is_not_new(world, repo):
    sessions = [Claude(repo, day(number)).prompt(f"Session {number}") for number in range(3)]
    sessions[2].subagent().prompt("An errand")
    world.ingest()
    async with running(first_key="2") as pilot:
        await until(pilot, "1 of 3")
        assert not re.search(r"\d new|●", screen_text(pilot.app))
        await pilot.press("n", "n", "p")
        await until(pilot, "2 of 3")
        pilot.app.pane.enter(world.json("retro", "list")["retros"][0]["session"])
        await until(pilot, "An errand")


async def test_n_goes_on_to_a_new_retro_and_p_goes_back(world, repo, monkeypatch):
    first_look(world, monkeypatch, day(-1).timestamp())
    sessions = [Claude(repo, day(number)).prompt(f"Session {number}") for number in range(4)]
    world.ingest()
    unread.mark_read([sessions[2].id])
    async with running(first_key="2") as pilot:
        await until(pilot, "Retros 2 new")
        await until(pilot, "Retros (2 new)")
        await pilot.press("n")
        await until(pilot, "Retros 1 new")
        assert pilot.app.pane.rows.current == sessions[1].id
        await pilot.press("p")
        await until(pilot, "1 of 4")
        await pilot.press("p")
        await until(pilot, "This is the first retro")
    sessions[3].say("One more thing")
    async with running() as pilot:
        await until(pilot, "Retros 2 new")


async def test_one_key_turns_a_retro_s_item_into_a_proposal(world, repo):
    session = suite_run(repo)
    async with running(first_key="2") as pilot:
        await until(pilot, "Went wrong")
        await pilot.press("enter", "a")
        await until(pilot, "Proposed. Press a")
        await pilot.press("u")
        await until(pilot, "Nothing to triage")
        await pilot.press("2", "l", "a")
        await until(pilot, "Why")
    (proposal,) = world.proposals()
    shown = world.json("improve", "show", proposal["sig"])
    assert (proposal["title"], bool(shown["check"])) == ("Run `uv run pytest`, not `pytest`", True)
    assert (proposal["sessions"], shown["evidence"][0]["session"]) == (1, session.id)


async def test_what_was_only_tried_cannot_be_proposed(world, repo):
    session = Claude(repo).prompt("Hello")
    world.json("retro", "--session", session.id, stdin=json.dumps({"tried": "A newer driver"}))
    async with running(first_key="2") as pilot:
        await until(pilot, "A newer driver")
        await pilot.press("enter", "a")
        assert pilot.app.pane.reader.link is None
    assert world.proposals() == []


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


async def test_the_preview_follows_the_cursor_after_it_has_been_scrolled(world, repo):
    for number in range(3):
        suite_run(repo, day(number))
        Claude(repo, day(number)).run("jest", "sh: jest: not found", 127).run("npx jest")
    world.ingest()
    async with running((80, 24), first_key="3") as pilot:
        first = pilot.app.pane.reader.text.partition("\n")[0]
        await pilot.press("J", "J", "j")
        await until(pilot, lambda: pilot.app.pane.reader.text.partition("\n")[0] not in ("", first))
        assert "bug" not in screen_text(pilot.app)


async def test_a_small_accept_dialog_shows_the_new_line_and_its_whole_frame(world, repo):
    (repo / "AGENTS.md").write_text(f"- {'An earlier rule. ' * 12}\n" * 9)
    world.proposed(repo)
    async with running((80, 24), first_key="3") as pilot:
        await pilot.press("a")
        await until(pilot, "+- Run `uv run pytest`")
        await until(
            pilot,
            lambda: screen_text(pilot.app).partition("Write it")[2].splitlines()[1].count("─") > 70,
        )


async def test_escape_asks_before_it_discards_typing_and_reading_all_can_be_undone(
    world, repo, monkeypatch
):
    first_look(world, monkeypatch, day(-1).timestamp())
    world.proposed(repo)
    async with running(first_key="3") as pilot:
        await pilot.press("e", "x", "escape")
        await until(pilot, "escape again")
        await pilot.press("escape", "2")
        await until(pilot, "Retros 2")
        await pilot.press("M")
        await until(pilot, "Marked 2 retros")
        await pilot.press("u")
        await until(pilot, "Retros 2")
