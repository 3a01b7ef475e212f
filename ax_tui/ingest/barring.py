"""Keep out what was forgotten, and what lies in a folder that the settings exclude."""

import os
import sys
from functools import cache

from ax_tui.core import config
from ax_tui.core.events import Batch, SessionFacts
from ax_tui.ingest.checkouts import checkout_at, remote_alias
from ax_tui.store import queues, tombstones
from ax_tui.store.database import graph
from ax_tui.store.graph import BARRED
from ax_tui.store.tombstones import Covers


class Bar:
    def __init__(self, covers: list[Covers]) -> None:
        self._sessions = {each for own in covers for each in own.sessions}
        self._turns = {each for own in covers for each in own.turns}
        self._aliases = {each for own in covers for each in own.aliases}
        self._folders = [each for own in covers for each in own.folders]
        self.bars_folder = cache(self._look_at_folder)

    def reconsider_barred_files(self) -> None:
        """After a bar is lifted, the files that it kept out have not changed, but must be read."""
        stamp = str([len(self._sessions), len(self._aliases), self._folders])
        if stamp != queues.mark("bar"):
            with graph.writing():
                graph.rows("UPDATE source_file SET modified_ns = 0 WHERE read_to = ?", BARRED)
                queues.set_mark("bar", stamp)

    def filter(self, batch: Batch) -> bool:
        """Take out what is barred. False if that was every session of the file."""
        if not (self._sessions or self._aliases or self._folders) or not batch.sessions:
            return True
        barred = {each.id for each in batch.sessions.values() if self._bars_session(each)}
        batch.sessions = {
            name: each
            for name, each in batch.sessions.items()
            if barred.isdisjoint((each.id, each.parent))
        }
        kept = {each.id for each in batch.sessions.values()}
        batch.usage = {key: each for key, each in batch.usage.items() if each.session in kept}
        batch.events = {
            key: each
            for key, each in batch.events.items()
            if each.session in kept and key not in self._turns and not self.bars_folder(each.cwd)
        }
        return bool(kept)

    def _bars_session(self, session: SessionFacts) -> bool:
        return (
            not self._sessions.isdisjoint((session.id, session.parent, session.forked_from))
            or remote_alias(session.remote) in self._aliases
            or self.bars_folder(session.cwd)
        )

    def _look_at_folder(self, cwd: str) -> bool:
        if not cwd or not (self._folders or self._aliases):
            return False
        checkout = checkout_at(cwd) if os.path.isabs(cwd) and os.path.isdir(cwd) else None
        if any(
            is_within(each, self._folders) for each in [cwd, checkout.main if checkout else cwd]
        ):
            return True
        if checkout:  # It may be another repository, inside the forgotten one.
            return not self._aliases.isdisjoint(checkout.aliases())
        return is_within(cwd, [each[5:] for each in self._aliases if each.startswith("path:")])


def current_bar() -> Bar:
    excluded = Covers(folders=[os.path.expanduser(each) for each in config.excluded_folders()])
    return Bar([excluded, *(each.covers for each in tombstones.listed())])


def is_within(cwd: str, folders: list[str]) -> bool:
    roots = tuple(each for folder in folders for each in _spellings(folder))
    return any(each.startswith(roots) for each in _spellings(cwd))


def _spellings(path: str) -> set[str]:
    real = os.path.realpath(path) if os.path.isabs(path) and "\0" not in path else path
    both = {each.replace("\\", "/").rstrip("/") + "/" for each in (path, real)}
    ignores_case = sys.platform == "darwin" or path[1:2] == ":"
    return set(map(str.casefold, both)) if ignores_case else both
