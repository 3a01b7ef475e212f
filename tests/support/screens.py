"""Drive the app, and wait on what it shows instead of on the clock."""

import asyncio
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events
from textual.keys import key_to_character

from ax_tui.store.database import open_store
from ax_tui.ui.tui.app import AxApp


def new_app():
    open_store()
    return AxApp()


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, condition):
    """`condition` is a function, or text that should appear on the screen."""
    holds = condition if callable(condition) else lambda: condition in screen_text(pilot.app)
    for _ in range(400):
        await pilot.pause()
        if holds():
            return
        await asyncio.sleep(0.05)
    raise AssertionError(f"{condition!r} never held:\n{screen_text(pilot.app)}")


async def settle(pilot):
    app = pilot.app
    for _ in range(2):  # One worker's end may start another.
        await until(
            pilot, lambda: not app.pane.is_filling and all(w.is_finished for w in app.workers)
        )
    await pilot.wait_for_scheduled_animations()


@asynccontextmanager
async def running(size=(120, 40), first_key="1"):
    async with new_app().run_test(size=size) as pilot:
        await pilot.press(first_key)
        await settle(pilot)
        yield pilot


async def burst(pilot, *keys):
    """Keys that arrive together, as from a quick typist or a slow link."""
    for key in keys:
        pilot.app.post_message(events.Key(key, key_to_character(key)))
    await pilot.pause()


async def _place_of(pilot, text):
    """Where it last stands on the screen."""
    await until(pilot, text)
    lines = screen_text(pilot.app).splitlines()
    y = max(number for number, line in enumerate(lines) if text in line)
    return cell_len(lines[y][: lines[y].rindex(text)]), y


async def _mouse(pilot, *steps):
    """As a terminal sends them. Pilot's own clicks go round the app, straight to the screen."""
    sent = [kind(None, x, y, 0, 0, 1, False, False, False) for kind, x, y in steps]
    for event in sent:
        pilot.app.post_message(event)
        await pilot.pause()


async def click_on(pilot, text, times=1):
    x, y = await _place_of(pilot, text)
    await _mouse(pilot, *[(events.MouseDown, x, y), (events.MouseUp, x, y)] * times)


async def drag_over(pilot, text):
    x, y = await _place_of(pilot, text)
    end = x + cell_len(text) - 1
    await _mouse(
        pilot, (events.MouseDown, x, y), (events.MouseMove, end, y), (events.MouseUp, end, y)
    )
