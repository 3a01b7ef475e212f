"""Keep a worker running while the app is open, and pass on what it reports."""

import contextlib
import json
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message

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
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Every stage can be cut short and repeated, so there is nothing to wait for."""
        self._stop.set()
        if self.process:
            self.process.kill()
        if self._thread.is_alive():
            self._thread.join(timeout=3)

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                cause = self._follow_a_worker()
            except OSError as error:
                cause = f"its worker could not start ({error.strerror})"
            if cause and not self._stop.is_set():
                self._post(
                    FeedReported(
                        f"Reading stopped, and will be tried again: {cause}", is_fault=True
                    )
                )
            self._stop.wait(RETRY_SECONDS)

    def _follow_a_worker(self) -> str | None:
        """Returns why it ended, unless it has said so itself."""
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "ax_tui.loop.workers.tui_worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as self.process:
            if self._stop.is_set():
                self.process.kill()
            for line in self.process.stdout or ():
                with contextlib.suppress(ValueError):
                    self._post(FeedReported(*json.loads(line)))
        code = self.process.returncode
        return (
            "its worker was killed" if code < 0 else "its worker could not start" if code else None
        )
