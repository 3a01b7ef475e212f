"""Run a tool's work in a thread, with errors as tool errors and output of a bounded size."""

import json
import threading
import time
from collections.abc import Callable
from typing import Any

import anyio.to_thread
from mcp.server.mcpserver.exceptions import ToolError

from ax_tui.core.errors import AxError
from ax_tui.core.text import clip, plain
from ax_tui.store import backing_up, database

MAX_CHARACTERS = 24_000
MAX_TEXT = 3_000
GRACE_SECONDS = 20
Json = dict[str, Any]
Work = Callable[[threading.Event], Json]


class Calls:
    """Each piece of work is given an event, which is set when its caller has gone."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self._running: set[threading.Event] = set()
        self._changed = threading.Condition()

    async def run(self, work: Work) -> Json:
        cancel = threading.Event()
        try:
            return await anyio.to_thread.run_sync(self._do, work, cancel, abandon_on_cancel=True)
        finally:
            cancel.set()

    def _do(self, work: Work, cancel: threading.Event) -> Json:
        with self._changed:
            self._running.add(cancel)
        try:
            database.open_store()
            return bounded(work(cancel))
        except AxError as error:
            raise ToolError(plain(str(error))) from None
        except (*database.FAULTS, OSError) as error:
            raise ToolError(str(database.explain(error))) from None
        finally:
            backing_up.close_store()
            with self._changed:
                self._running.discard(cancel)
                self._changed.notify_all()

    def finish(self) -> None:
        """Stop the model calls, and let the writes end."""
        with self._changed:
            for cancel in self._running:
                cancel.set()
            self._changed.wait_for(lambda: not self._running, GRACE_SECONDS)


def bounded(result: Json) -> Json:
    """The longest list loses its last items until the whole fits."""
    kept: Json = _clipped(result)
    while _size(kept) > MAX_CHARACTERS:
        if not (longest := max(_lists_in(kept), key=_size, default=None)):
            break
        del longest[len(longest) * 3 // 4 :]
        kept["truncated"] = True
    return kept


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _clipped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _clipped(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_clipped, value))
    return clip(value, MAX_TEXT) if isinstance(value, str) else value


def _lists_in(value: Json) -> list[list[object]]:
    nested = [
        found for each in value.values() if isinstance(each, dict) for found in _lists_in(each)
    ]
    return [each for each in value.values() if isinstance(each, list)] + nested
