"""Keep out what was forgotten, and what lies in a folder that the settings exclude."""

import os
from functools import cache

import msgspec

from ax_tui.core import config
from ax_tui.core.errors import AxError
from ax_tui.core.events import Batch, SessionFacts
from ax_tui.ingest.checkouts import checkout_at, remote_alias
from ax_tui.store import queues, tombstones
from ax_tui.store.database import as_json, graph

# The `read_to` of a file that was passed over whole.
BARRED = -1


class Bar:
    def __init__(self) -> None:
        covers = [each.covers for each in tombstones.listed()]
        self._sessions = {each for own in covers for each in own.sessions}
        self._turns = {each for own in covers for each in own.turns}
        self._aliases = {each for own in covers for each in own.aliases}
        self._folders = [*_excluded_folders(), *(each for own in covers for each in own.folders)]
        self._bars_folder = cache(self._look_at_folder)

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
            if each.session in kept and key not in self._turns and not self._bars_folder(each.cwd)
        }
        return bool(kept)

    def _bars_session(self, session: SessionFacts) -> bool:
        return (
            not self._sessions.isdisjoint((session.id, session.parent, session.forked_from))
            or remote_alias(session.remote) in self._aliases
            or self._bars_folder(session.cwd)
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


def is_within(cwd: str, folders: list[str]) -> bool:
    """Whatever the case of its letters, as macOS and Windows have it."""

    def spellings(path: str) -> set[str]:
        real = os.path.realpath(path) if os.path.isabs(path) and "\0" not in path else path
        return {each.replace("\\", "/").rstrip("/").casefold() + "/" for each in (path, real)}

    roots = tuple(each for folder in folders for each in spellings(folder))
    return any(each.startswith(roots) for each in spellings(cwd))


def _excluded_folders() -> list[str]:
    """A slip in the settings must not let them in, so the last list that could be read stands."""
    last = queues.mark("excluded") or "[]"
    try:
        folders = [os.path.expanduser(each) for each in config.load().ingest.exclude]
    except AxError:
        if "exclude" in config.raw_text() and last == "[]":
            raise
        return msgspec.json.decode(last, type=list[str])
    if as_json(folders) != last:
        queues.set_mark("excluded", as_json(folders))
    return folders
