"""Drive the app, and wait on what it shows instead of on the clock."""

import asyncio
from contextlib import asynccontextmanager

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
