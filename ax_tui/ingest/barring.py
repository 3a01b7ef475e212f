"""Keep out what was forgotten, and what lies in a folder that the settings exclude."""

import os
import re
import sys
from collections.abc import Iterator
from functools import lru_cache

from ax_tui.core import config
from ax_tui.core.events import Batch, Event, SessionFacts
from ax_tui.ingest.checkouts import checkout_at, remote_alias
from ax_tui.rules import shell
from ax_tui.store import queues, tombstones
from ax_tui.store.database import graph
from ax_tui.store.graph import BARRED
from ax_tui.store.tombstones import Covers

_HOME = re.compile(r"\A(?:~|\$HOME|\$\{HOME\})(?=/|\Z)")


class Bar:
    def __init__(self, covers: list[Covers]) -> None:
        self._sessions = {each for own in covers for each in own.sessions}
        self._turns = {each for own in covers for each in own.turns}
        self._aliases = {each for own in covers for each in own.aliases}
        self._folders = [each for own in covers for each in own.folders]
        self._checkouts = [each[5:] for each in self._aliases if each.startswith("path:")]
        # A path that leads into a folder from outside it has to spell that folder's name.
        self._names = {
            os.path.basename(spelling.rstrip("/")).lower()
            for each in (*self._folders, *self._checkouts)
            for spelling in _spellings(each)
        }
        self.bars_path = lru_cache(maxsize=4_096)(self._look_at)
        self._checkout_at = lru_cache(maxsize=1_024)(checkout_at)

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
        kept = {each.id: each.cwd for each in batch.sessions.values()}
        batch.usage = {key: each for key, each in batch.usage.items() if each.session in kept}
        batch.events = {
            key: each
            for key, each in batch.events.items()
            if each.session in kept
            and key not in self._turns
            and not self.bars_call(each, kept[each.session])
        }
        return bool(kept)

    def bars_call(self, call: Event, session_cwd: str) -> bool:
        """It ran in a barred folder, or names a path there."""
        if self.bars_path(call.cwd):
            return True
        if not call.tool or not any(
            map(f"{call.text}{call.arguments}".lower().__contains__, self._names)
        ):
            return False
        cwd = call.cwd or session_cwd
        return any(self.bars_path(os.path.normpath(os.path.join(cwd, e))) for e in _paths_in(call))

    def _bars_session(self, session: SessionFacts) -> bool:
        return (
            not self._sessions.isdisjoint((session.id, session.parent, session.forked_from))
            or remote_alias(session.remote) in self._aliases
            or self.bars_path(session.cwd)
        )

    def _look_at(self, path: str) -> bool:
        if not path or not (self._folders or self._aliases):
            return False
        if is_within(path, self._folders):
            return True
        folder = path if os.path.isabs(path) else ""
        while folder and not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        checkout = self._checkout_at(folder) if folder else None
        if checkout and (
            is_within(checkout.main, self._folders)
            or not self._aliases.isdisjoint(checkout.aliases())
        ):
            return True
        # Another repository may lie inside a forgotten one, or have taken its place.
        others = [
            each for each in self._checkouts if not (checkout and is_within(checkout.root, [each]))
        ]
        return is_within(path, others)


def _paths_in(call: Event) -> Iterator[str]:
    given = (call.arguments or {}).values()
    named = [*call.paths, *(each for each in given if isinstance(each, str) and "/" in each)]
    yield from map(_expanded, named)
    for command in shell.parse(call.text) if call.tool == "shell" else ():
        folder = _expanded(command.folder)
        yield folder
        for word in command.argv:
            if "/" in word:
                yield os.path.join(folder, _expanded(word.rpartition("=")[2]))


def _expanded(path: str) -> str:
    return _HOME.sub(lambda _: os.path.expanduser("~"), path)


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
