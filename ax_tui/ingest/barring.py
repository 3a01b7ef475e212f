"""Keep out what was forgotten, and what lies in a folder that the settings exclude."""

import os
import sys
from functools import lru_cache

from ax_tui.core import config
from ax_tui.core.events import Batch, Event, SessionFacts
from ax_tui.ingest.checkouts import checkout_at, remote_alias
from ax_tui.ingest.forgotten_repository import ForgottenRepository
from ax_tui.ingest.mentions import composed, places_of
from ax_tui.store import queues, tombstones
from ax_tui.store.database import graph
from ax_tui.store.graph import BARRED
from ax_tui.store.tombstones import Covers


class Bar:
    def __init__(self, covers: list[Covers]) -> None:
        self._sessions = {each for own in covers for each in own.sessions}
        self._turns = {each for own in covers for each in own.turns}
        self._forgotten = [ForgottenRepository(own) for own in covers if own.aliases]
        self._folders = [each for own in covers for each in own.folders]
        checkouts = [folder for each in self._forgotten for folder in each.folders]
        self._roots, self._checkout_roots = _roots(self._folders), _roots(checkouts)
        self._checkouts = [(e, path, _roots([path])) for e in self._forgotten for path in e.folders]
        self._names = {
            os.path.basename(each.rstrip("/")).lower()
            for each in (*self._roots, *self._checkout_roots)
        }
        # It changes whenever a bar is set or lifted.
        self.stamp = str(
            [len(self._sessions), sum(len(own.aliases) for own in covers), self._folders]
        )
        self.bars_path = lru_cache(maxsize=4_096)(self._look_at)
        self._checkout_at = lru_cache(maxsize=1_024)(checkout_at)

    def reconsider_barred_files(self) -> None:
        """After a bar is lifted, the files that it kept out have not changed, but must be read."""
        if self.stamp != queues.mark("bar"):
            with graph.writing():
                graph.rows("UPDATE source_file SET modified_ns = 0 WHERE read_to = ?", BARRED)
                queues.set_mark("bar", self.stamp)

    def filter(self, batch: Batch) -> bool:
        """Take out what is barred. False if that was every session of the file."""
        if not (self._sessions or self._forgotten or self._folders) or not batch.sessions:
            return True
        barred = {each.id for each in batch.sessions.values() if self._bars_session(each)}
        batch.sessions = {
            name: each
            for name, each in batch.sessions.items()
            if barred.isdisjoint((each.id, each.parent))
        }
        kept = {each.id: each.cwd for each in batch.sessions.values()}
        batch.usage = {key: each for key, each in batch.usage.items() if each.session in kept}
        batch.events = {
            key: each
            for key, each in batch.events.items()
            if each.session in kept
            and key not in self._turns
            and not self.bars_turn(each, kept[each.session])
        }
        return bool(kept)

    def bars_turn(self, turn: Event, session_cwd: str) -> bool:
        """It took place in a barred folder, or is a call that names a path there."""
        if not (self._folders or self._forgotten):
            return False
        cwd = os.path.join(session_cwd, turn.cwd) if turn.cwd else session_cwd
        if turn.cwd and self.bars_path(turn.cwd):
            return True
        return bool(turn.tool) and any(map(self.bars_path, places_of(turn, cwd, self._names)))

    def _bars_session(self, session: SessionFacts) -> bool:
        origin = remote_alias(session.remote)
        return (
            not self._sessions.isdisjoint((session.id, session.parent, session.forked_from))
            or any(each.has_origin(origin) for each in self._forgotten)
            or self.bars_path(session.cwd, origin)
        )

    def _look_at(self, path: str, origin: str = "") -> bool:
        """`origin` is the one that a session recorded for that folder."""
        if not path or not (self._folders or self._forgotten):
            return False
        if _starts_with(path, self._roots):
            return True
        folder = path if os.path.isabs(path) else ""
        while folder and not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        checkout = self._checkout_at(folder) if folder else None
        if checkout and (
            _starts_with(checkout.main, self._roots)
            or any(each.has_checkout(checkout) for each in self._forgotten)
        ):
            return True
        # Another repository may lie inside a forgotten one, or have taken its place.
        own = _spellings(checkout.root) if checkout else set()
        return any(
            _starts_with(path, roots)
            and not any(each.startswith(roots) for each in own)
            and forgotten.may_have_origin(origin)
            and not forgotten.was_succeeded_at(folder)
            for forgotten, folder, roots in self._checkouts
        )


def current_bar() -> Bar:
    excluded = Covers(folders=[os.path.expanduser(each) for each in config.excluded_folders()])
    return Bar([excluded, *(each.covers for each in tombstones.listed())])


def is_within(cwd: str, folders: list[str]) -> bool:
    return _starts_with(cwd, _roots(folders))


def _roots(folders: list[str]) -> tuple[str, ...]:
    return tuple(each for folder in folders for each in _spellings(folder))


def _starts_with(path: str, roots: tuple[str, ...]) -> bool:
    return bool(roots) and any(each.startswith(roots) for each in _spellings(path))


def _spellings(path: str) -> set[str]:
    real = os.path.realpath(path) if os.path.isabs(path) and "\0" not in path else path
    both = {composed(each).replace("\\", "/").rstrip("/") + "/" for each in (path, real)}
    ignores_case = sys.platform == "darwin" or path[1:2] == ":"
    return set(map(str.casefold, both)) if ignores_case else both
