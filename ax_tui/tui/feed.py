"""The thread that keeps the databases current while the app is open."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message

from ax_tui.core.errors import AxError
from ax_tui.core.paths import tilde
from ax_tui.core.text import count
from ax_tui.ingest.loader import Progress
from ax_tui.store import database

RETRY_SECONDS = 5


@dataclass
class FeedReported(Message):
    """`fraction` is how far a load has got, and None once it is over."""

    text: str
    fraction: float | None = None
    is_fault: bool = False


class Feed:
    def __init__(self, post: Callable[[Message], object]) -> None:
        self._post, self._stop = post, threading.Event()
        self._thread = threading.Thread(target=self._run, name="ax-feed", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join(timeout=3)

    def _run(self) -> None:
        from ax_tui.worker.watching import watch  # After the first paint, as it takes a while.

        while not self._stop.is_set():
            try:
                watch(self._stop, self._progressed, self._caught_up)
            except Exception as error:  # noqa: BLE001  # The screen must outlive its worker.
                known = database.explain(error) if isinstance(error, database.FAULTS) else error
                cause = str(known) if isinstance(known, AxError) else repr(known)
                self._post(
                    FeedReported(
                        f"Reading stopped, and will be tried again: {cause}", is_fault=True
                    )
                )
                self._stop.wait(RETRY_SECONDS)
            finally:
                database.close_store()

    def _progressed(self, progress: Progress) -> None:
        if progress.total_files > 1:
            self._post(
                FeedReported(progress.activity, progress.bytes / max(1, progress.total_bytes))
            )

    def _caught_up(self, progress: Progress | None) -> None:
        if progress is None:
            self._post(FeedReported("Another ax is reading the transcripts"))
        elif progress.unreadable:
            path, reason = next(iter(progress.unreadable.items()))
            files = count(len(progress.unreadable), "file")
            self._post(
                FeedReported(f"Could not read {files}: {reason}: {tilde(path)}", is_fault=True)
            )
        else:
            self._post(FeedReported("Watching for new sessions"))
