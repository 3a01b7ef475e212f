"""Keep catching up as transcripts change, until told to stop."""

import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles

from ax_tui.clients.transcripts.folders import roots
from ax_tui.clients.transcripts.stores import Store, find_stores
from ax_tui.core.clients import CLIENTS
from ax_tui.history.ingest.loader import Progress
from ax_tui.history.ingest.spool import profiles
from ax_tui.loop.catch_up import catch_up

# File events are only hints: a folder that is replaced, or behind a symlink, sends none.
RESCAN_SECONDS = 15
TICK_MS = 500


class Stopped(Exception):
    """Raised between transactions, to leave a long catch-up early."""


def watch(
    stop: threading.Event,
    on_progress: Callable[[Progress], None],
    on_caught_up: Callable[[Progress | None], None],
    since: float | None = None,
) -> None:
    """`on_caught_up` gets None when another process is doing the work."""

    def report(progress: Progress) -> None:
        if stop.is_set():
            raise Stopped
        on_progress(progress)

    try:
        for _ in _changes(stop):
            on_caught_up(
                catch_up(report, since=since, wait=False, is_background=True, analyse_early=True)
            )
    except Stopped:
        return


def _changes(stop: threading.Event) -> Iterator[None]:
    """Yield at once, and then whenever there may be something new."""
    yield
    polling, stores = False, _stores()
    while not stop.is_set():
        watched = _existing_roots()
        try:
            # The first tick comes after the watch is set, and covers what was written before.
            quiet_ms = RESCAN_SECONDS * 1000
            for changed in _events(list(watched), stop, polling):
                quiet_ms += TICK_MS
                if _existing_roots() != watched:
                    break
                before, stores = stores, _stores()
                if changed or stores != before or quiet_ms >= RESCAN_SECONDS * 1000:
                    quiet_ms = 0
                    yield
        except (OSError, RuntimeError):  # A limit of inotify, or a folder just gone.
            polling = _existing_roots() == watched
            stop.wait(TICK_MS / 1000)


def _stores() -> list[Store]:
    """They are polled, as the folder of one may also hold logs and whole checkouts."""
    return find_stores(CLIENTS, lambda path, error: None)


def _existing_roots() -> dict[Path, int]:
    """With its inode, because a watch stays on the old folder when a new one takes its name."""
    found = {}
    for _, root in roots(profiles()):
        try:
            found[root.resolve()] = root.stat().st_ino
        except OSError:
            continue
    return found


def _events(folders: list[Path], stop: threading.Event, polling: bool) -> Iterator[bool]:
    if not folders:
        while not stop.wait(TICK_MS / 1000):
            yield False
        return
    yield from map(
        bool,
        watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=400,
            stop_event=stop,
            rust_timeout=TICK_MS,
            yield_on_timeout=True,
            raise_interrupt=True,
            force_polling=polling or None,
            poll_delay_ms=3000,
            ignore_permission_denied=True,
        ),
    )
