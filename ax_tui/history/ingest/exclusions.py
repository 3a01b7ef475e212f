"""Keep out what was forgotten, and what lies in a folder that the settings exclude."""

import math
import os
import sys
from functools import cached_property, lru_cache
from glob import escape, glob

from ax_tui.core import config
from ax_tui.core.events import Batch, Event, SessionFacts
from ax_tui.history.ingest.mentions import composed, places_of
from ax_tui.history.repositories.checkouts import Checkout, checkout_at, made_at, remote_alias
from ax_tui.history.repositories.forgotten import ForgottenRepository
from ax_tui.history.repositories.workspaces import workspace_at
from ax_tui.store.database import graph
from ax_tui.store.graph import queues, source_files
from ax_tui.store.ledger import tombstones
from ax_tui.store.ledger.tombstones import Covers


class Exclusions:
    def __init__(self, covers: list[Covers]) -> None:
        self._covers = covers
        self._sessions = {session for own in covers for session in own.sessions}
        self._turns = {turn for own in covers for turn in own.turns}
        self._forgotten = [ForgottenRepository(own) for own in covers if own.aliases]
        self._folders = [folder for own in covers for folder in own.folders]
        checkouts = [folder for forgotten in self._forgotten for folder in forgotten.folders]
        self._roots, self._checkout_roots = _roots(self._folders), _roots(checkouts)
        self._checkouts = [
            (forgotten, path, _roots([path]))
            for forgotten in self._forgotten
            for path in forgotten.folders
        ]
        self._names = {
            os.path.basename(each.rstrip("/")).lower()
            for each in (*self._roots, *self._checkout_roots)
        }
        # It changes whenever a bar is set or lifted.
        self.stamp = str([self._folders, *(len(own.aliases or own.sessions) for own in covers)])
        self.excludes_path = lru_cache(maxsize=4_096)(self._look_at)
        self._checkout_at = lru_cache(maxsize=1_024)(checkout_at)

    def __reduce__(self) -> tuple[type["Exclusions"], tuple[list[Covers]]]:
        """A worker gets it without its caches."""
        return Exclusions, (self._covers,)

    def reconsider_excluded_files(self) -> None:
        """After a bar is lifted, the files that it kept out have not changed, but must be read."""
        if self.stamp != queues.mark("bar"):
            with graph.writing():
                source_files.reconsider_excluded()
                queues.set_mark("bar", self.stamp)

    def filter(self, batch: Batch) -> bool:
        """Take out what is excluded. False if that was every session of the file."""
        if not (self._sessions or self._forgotten or self._folders) or not batch.sessions:
            return True
        excluded = {
            session.id for session in batch.sessions.values() if self._excludes_session(session)
        }
        batch.sessions = {
            name: each
            for name, each in batch.sessions.items()
            if excluded.isdisjoint((each.id, each.parent))
        }
        kept = {session.id: session.cwd for session in batch.sessions.values()}
        batch.usage = {key: each for key, each in batch.usage.items() if each.session in kept}
        batch.events = {
            key: each
            for key, each in batch.events.items()
            if each.session in kept
            and key not in self._turns
            and not self.excludes_turn(each, kept[each.session])
        }
        return bool(kept)

    def excludes_turn(self, turn: Event, session_cwd: str) -> bool:
        """Whether a turn must be left out.

        It took place in an excluded folder, or is a call that names a path there.
        """
        if not (self._folders or self._forgotten):
            return False
        cwd = os.path.join(session_cwd, turn.cwd) if turn.cwd else session_cwd
        if turn.cwd and self.excludes_path(turn.cwd):
            return True
        return bool(turn.tool) and any(map(self.excludes_path, places_of(turn, cwd, self._names)))

    def has_a_folder_in(self, path: str) -> bool:
        return any(is_within(folder, [path]) for folder in self._folders)

    def _excludes_session(self, session: SessionFacts) -> bool:
        origin = remote_alias(session.remote)
        if not self._sessions.isdisjoint((session.id, session.parent, session.forked_from)):
            return True
        if not session.cwd and (
            self._folders or self._forgotten
        ):  # It may have run in any of them.
            return True
        if any(forgotten.has_origin(origin) for forgotten in self._forgotten):
            return True
        if not os.path.isdir(session.cwd) and origin and origin in self._origins_in_folders:
            return True
        if self._is_in_an_excluded_folder(session.cwd, origin):
            return True
        is_outside_git = os.path.isdir(session.cwd) and session.branch in ("", "HEAD")
        forgotten = self._forgotten_at(session.cwd, origin, session.opened_at, is_outside_git)
        if forgotten:  # Whatever is put in that folder later, this session was not of it.
            tombstones.add_session(forgotten.covers, session.id)
        return forgotten is not None

    def _look_at(self, path: str) -> bool:
        return self._is_in_an_excluded_folder(path, "") or self._forgotten_at(path, "") is not None

    def _is_in_an_excluded_folder(self, path: str, origin: str) -> bool:
        """Whether it is there, or in a worktree of a repository there, even a removed one."""
        if not (path and self._folders):
            return False
        checkout = self._checkout_around(path)
        return (
            _starts_with(path, self._roots)
            or bool(checkout and _starts_with(checkout.main, self._roots))
            or (not origin and _was_a_worktree_of(path, self._roots, self._projects_in_folders))
        )

    def _forgotten_at(
        self, path: str, origin: str, at: float = math.inf, is_outside_git: bool = False
    ) -> ForgottenRepository | None:
        """The one that was at a path at that time, given the `origin` that a session recorded there."""
        if not (path and self._forgotten):
            return None
        checkout = self._checkout_around(path)
        if checkout and (
            own := next(
                (forgotten for forgotten in self._forgotten if forgotten.has_checkout(checkout)),
                None,
            )
        ):
            return own
        # Another repository may lie inside a forgotten one, or have taken its place.
        here = _spellings(checkout.root) if checkout else set()
        for forgotten, folder, roots in self._checkouts:
            if not forgotten.may_have_origin(origin) or (is_outside_git and not checkout):
                continue
            if not _starts_with(path, roots):
                if _was_a_worktree_of(path, roots, [folder]) and not forgotten.successor_at(folder):
                    return forgotten
            elif checkout and any(each.startswith(roots) for each in here):
                if not here.isdisjoint(roots) and not origin and at < made_at(checkout.born):
                    return forgotten
            elif not (successor := forgotten.successor_at(folder)) or at < made_at(successor.born):
                return forgotten
        return None

    def _checkout_around(self, path: str) -> Checkout | None:
        folder = path if os.path.isabs(path) else ""
        while folder and not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        return self._checkout_at(folder) if folder else None

    @cached_property
    def _projects_in_folders(self) -> list[str]:
        patterns = (
            f"{escape(folder)}/{below}.git"
            for folder in self._folders
            for below in ("", "*/", "*/*/")
        )
        return [os.path.dirname(found) for pattern in patterns for found in glob(pattern)]

    @cached_property
    def _origins_in_folders(self) -> set[str]:
        return {
            checkout.origin
            for checkout in map(self._checkout_at, self._projects_in_folders)
            if checkout
        }


def _was_a_worktree_of(path: str, roots: tuple[str, ...], projects: list[str]) -> bool:
    """It has gone, and its path names a project below the `roots`, or one of the `projects`."""
    workspace = workspace_at(path) if "work" in path and not os.path.exists(path) else None
    if workspace is None:
        return False
    is_beside = bool(workspace.beside) and _starts_with(workspace.beside or "", roots)
    return is_beside or any(os.path.basename(project) in workspace.names for project in projects)


def current_exclusions() -> Exclusions:
    excluded = Covers(folders=[os.path.expanduser(folder) for folder in config.excluded_folders()])
    return Exclusions([excluded, *(tombstone.covers for tombstone in tombstones.listed())])


def is_within(cwd: str, folders: list[str]) -> bool:
    return _starts_with(cwd, _roots(folders))


def _roots(folders: list[str]) -> tuple[str, ...]:
    return tuple(spelling for folder in folders for spelling in _spellings(folder))


def _starts_with(path: str, roots: tuple[str, ...]) -> bool:
    return bool(roots) and any(spelling.startswith(roots) for spelling in _spellings(path))


def _spellings(path: str) -> set[str]:
    real = os.path.realpath(path) if os.path.isabs(path) and "\0" not in path else path
    both = {composed(each).replace("\\", "/").rstrip("/") + "/" for each in (path, real)}
    ignores_case = sys.platform == "darwin" or path[1:2] == ":"
    return set(map(str.casefold, both)) if ignores_case else both
