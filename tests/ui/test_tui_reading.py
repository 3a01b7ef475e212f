"""Copying, search hits, the status line, and steps that name the app's own keys."""

from contextvars import copy_context

import pytest

from ax_tui.core import next_steps
from ax_tui.ui.tui.preferences import with_keys
from tests.support.screens import burst, drag_over, running, screen_text, until
from tests.support.transcripts import Claude, day


def marked(app):
    strips = app.screen._compositor.render_strips()
    return [each.text for strip in strips for each in strip if each.style and each.style.reverse]


@pytest.mark.parametrize("keys", [[], ["enter"]], ids=["preview", "transcript"])
async def test_selected_text_is_copied(world, repo, keys):
    Claude(repo).prompt("Hello").prompt("Why does 請求書 skip refunds today?").say("A filter does.")
    world.ingest()
    async with running() as pilot:
        await pilot.press(*keys)
        screen = pilot.app.screen
        await drag_over(pilot, "skip refunds")
        await pilot.press("ctrl+c")
        assert (pilot.app.clipboard, pilot.app.screen) == ("skip refunds", screen)


async def test_copying_no_text_leaves_the_clipboard_alone(world, repo):
    world.proposed(repo)
    async with running(first_key="3") as pilot:
        pilot.app.copy_to_clipboard("kept")
        pilot.app.pane.rows.text_select_all()
        await pilot.press("ctrl+c")
        assert pilot.app.clipboard == "kept"


async def test_a_hit_opens_at_its_word_even_on_an_early_enter(world, repo):
    filler = "\n".join(f"Line {number} of the plan." for number in range(90))
    Claude(repo, day(0)).prompt("Plan it").say(f"{filler}\nThen feed the zebras.\n{filler}")
    world.ingest()
    async with running() as pilot:
        await burst(pilot, "slash", *"zebra", "enter")
        await until(pilot, "turn 2 of 2")
        await until(pilot, lambda: marked(pilot.app) == ["zebras"])


async def test_a_lesson_that_is_found_opens_with_its_word_marked(world, here):
    world.json("lessons", "add", "Run `make gen` after editing the zebra schema")
    world.ingest()
    async with running() as pilot:
        await burst(pilot, "slash", *"zebra", "enter")
        await until(pilot, lambda: "zebra" in marked(pilot.app))


async def test_a_message_ends_with_its_cause(world, repo):
    world.proposed(repo)
    async with running(first_key="3") as pilot:
        await pilot.press("m")
        await until(pilot, "No model is turned on")
        await pilot.press("escape")
        await until(pilot, lambda: "Asking the model" not in screen_text(pilot.app))
        await pilot.press("s")
        await until(pilot, "Skipped “")
        await pilot.press("1")
        await until(pilot, lambda: "Skipped “" not in screen_text(pilot.app))


async def test_a_step_names_the_app_s_key_there_and_the_command_elsewhere(world, repo):
    sig = world.proposed(repo)
    world.accept(sig, "hook")
    world.json("config", "keys.start.install", "I")
    async with running((200, 40), first_key="4") as pilot:
        await until(pilot, "Install the hooks with")
        assert "ax install" not in screen_text(pilot.app)
        assert "Run `ax install`" in world.json("improve", "verdict", sig)["reason"]
        await pilot.press("I")
        await until(pilot, "Install the hooks and skills")


def test_every_step_names_keys_that_the_app_has():
    def in_the_app():
        next_steps.name_keys(with_keys)
        return [next_steps.step(name) for name in next_steps._STEPS]

    assert [each for each in copy_context().run(in_the_app) if "{" in each or "--" in each] == []
