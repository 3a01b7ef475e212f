"""Reflecting from the app, and the Patterns pane."""

import threading

import pytest

from tests.support.lessons import titles
from tests.support.reflecting import STALE, TEXT, TITLE, answer_of, lesson, stale_pages, submit
from tests.support.screens import running, screen_text, settle, until

OFFER = "Have your own model write lessons from"


@pytest.fixture
def stale(world, here, server):
    made = stale_pages(here)
    server.reply = answer_of(lesson(made))
    world.json("config", "models.reflect", f"{server.url}#tiny")
    world.ingest()
    return made


async def test_the_first_screen_offers_it_until_the_sessions_have_been_read(world, server, stale):
    async with running(first_key="0") as pilot:
        await until(pilot, f"{OFFER} 2 sessions")
        await pilot.press("enter")
        await settle(pilot)
    assert server.requests == []
    submit(world, lesson(stale))
    async with running(first_key="0") as pilot:
        await until(pilot, TITLE[:30])
        assert OFFER not in screen_text(pilot.app)


async def test_only_y_sends_and_enter_then_goes_to_the_proposal(world, here, server, stale):
    other = world.proposed(here, sessions=5)
    async with running(first_key="0") as pilot:
        await pilot.press("w")
        await until(pilot, "Paid by: nobody")
        await pilot.press("enter", "r")
        await until(pilot, "You are reading the evidence")
        await pilot.press("end")
        await until(pilot, STALE)
        await pilot.press("enter", "y", "escape")
        await until(pilot, "Paid by: nobody")
        await settle(pilot)
        assert server.requests == []
        await pilot.press("y", "y")
        await until(pilot, "Review them")
        assert TITLE in screen_text(pilot.app)
        await pilot.press("enter")
        (sig,) = {each["sig"] for each in world.json("improve", "list")["proposals"]} - {other}
        await until(pilot, "Open proposals in shop")
        await until(pilot, lambda: pilot.app.pane.rows.current == sig)
        assert len(pilot.app.screen_stack) == 1
    assert len(server.requests) == 1


async def test_escape_leaves_unsent_and_cancels_a_call_that_is_running(world, server, stale):
    release, answer = threading.Event(), server.reply
    server.reply = lambda prompt: (release.wait(60), answer)[-1]
    async with running(first_key="0") as pilot:
        await pilot.press("w")
        await until(pilot, "Paid by")
        await pilot.press("escape")
        await settle(pilot)
        assert (len(pilot.app.screen_stack), server.requests) == (1, [])
        await pilot.press("w")
        await until(pilot, "Paid by")
        await pilot.press("y")
        await until(pilot, "is reading shop")
        await until(pilot, lambda: server.requests)
        await pilot.press("escape")
        await until(pilot, "cancelled")
        release.set()
        await pilot.press("escape")
        await until(pilot, OFFER)
    assert titles(world) == []


async def test_what_stops_it_is_said_and_nothing_can_be_sent(world, server, stale):
    world.json("config", "models.daily_input_tokens", 10)
    async with running(first_key="0") as pilot:
        await pilot.press("w")
        await until(pilot, "today's cap")
        assert "Send it" not in screen_text(pilot.app)


async def test_a_pattern_says_why_it_has_no_fix_and_e_words_one(world, stale):
    async with running(first_key="7") as pilot:
        await until(pilot, "2 sessions           no fix")
        await until(pilot, "Several steps always came in between")
        await pilot.press("e")
        await until(pilot, "What should the agent do?")
        pilot.app.screen.focused.insert(TEXT)
        await pilot.press("ctrl+s")
        await until(pilot, "Proposed. Press")
        await until(pilot, "Open proposals in shop")
        await pilot.press("7")
        await until(pilot, "2 sessions           fix open")
        assert "Word a fix" not in screen_text(pilot.app)
        await pilot.press("a")
        await until(pilot, "Open proposals in shop")
    assert [(e["text"], e["drafted_by"]) for e in world.proposals()] == [(TEXT, "user")]
