"""Run a query off the screen's thread, so that no key press waits for it."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from ax_tui.store.backing_up import close_store

Result = TypeVar("Result")


async def in_thread(query: Callable[[], Result]) -> Result:
    def run() -> Result:
        try:
            return query()
        finally:
            close_store()

    return await asyncio.to_thread(run)
