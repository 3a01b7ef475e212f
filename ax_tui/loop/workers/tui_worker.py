"""The worker behind the app. It reports on stdout, and ends when the app closes its stdin.

It is a process of its own, so that no key press waits for the interpreter while it reads.
"""

import contextlib
import json
import os
import sys
import threading

from ax_tui.core import faults
from ax_tui.core.errors import AxError
from ax_tui.core.garbage import collect_rarely
from ax_tui.core.paths import tilde
from ax_tui.core.text import count
from ax_tui.history.ingest.loader import Progress
from ax_tui.loop.workers.watching import watch
from ax_tui.store import database


def _report(text: str, fraction: float | None = None, is_fault: bool = False) -> None:
    print(json.dumps([text, fraction, is_fault]), flush=True)


def _progressed(progress: Progress) -> None:
    if progress.total_files > 1:
        _report(progress.activity, progress.bytes / max(1, progress.total_bytes))


def _caught_up(progress: Progress | None) -> None:
    if progress and progress.unreadable:
        path, reason = next(iter(progress.unreadable.items()))
        files = count(len(progress.unreadable), "file")
        _report(f"Could not read {files}: {reason}: {tilde(path)}", is_fault=True)
    _report("Watching for new sessions" if progress else "Another ax is reading the transcripts")


def _stop_at_end_of_input(stop: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    stop.set()


def main() -> None:
    stop = threading.Event()
    threading.Thread(target=_stop_at_end_of_input, args=[stop], daemon=True).start()
    os.nice(5)
    collect_rarely()
    try:
        database.open_store()
        watch(stop, _progressed, _caught_up)
    except Exception as error:  # noqa: BLE001  # The app shows it, and starts another worker.
        known = database.explain(error) if isinstance(error, (*database.FAULTS, OSError)) else error
        cause = str(known) if isinstance(known, AxError) else faults.locate(error)
        with contextlib.suppress(BrokenPipeError):
            _report(f"Reading stopped, and will be tried again: {cause}", is_fault=True)


if __name__ == "__main__":
    main()
