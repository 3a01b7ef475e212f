"""Whose history one dossier is about."""

import os

from msgspec import Struct

from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.learning.verifier import MIN_WITNESSES
from ax_tui.store.graph import dossiers
from ax_tui.store.graph.dossiers import Shown
from ax_tui.store.ledger import reflections, repositories

ENOUGH_NEW_SESSIONS = 10


class Subject(Struct, frozen=True):
    """A repository or, with None, the sessions that are in no repository.

    `client` keeps it to one client's sessions. `reader` is the session that is asking, which is left
    out. What came after `reflected_at` is new.
    """

    repository: str | None
    path: str | None = None
    checkout: str | None = None
    client: str = ""
    reader: str = ""
    reflected_at: float = 0

    @property
    def shown(self) -> Shown:
        return Shown(self.repository, self.client, self.reader)

    @property
    def name(self) -> str:
        return os.path.basename(self.path) if self.path else "sessions in no repository"

    def is_new(self, at: float) -> bool:
        return 0 < self.reflected_at < at

    @property
    def unread(self) -> int:
        """The sessions that no reflection has seen."""
        return sum(self.sessions_by_client(since=self.reflected_at).values())

    @property
    def is_due(self) -> bool:
        return self.unread >= (ENOUGH_NEW_SESSIONS if self.reflected_at else MIN_WITNESSES)

    def sessions_by_client(self, since: float = 0) -> dict[str, int]:
        return dossiers.families_by_client(self.shown, since)

    def sessions_elsewhere(self) -> dict[str, str]:
        return dossiers.sessions_elsewhere(self.shown)


def subjects_in(scope: Scope, reader: str = "") -> list[Subject]:
    """Those that have sessions, the most recently active first."""
    paths, reflected = repositories.main_checkouts(), reflections.latest()
    found = []
    for repository in dossiers.active_repositories(scope.repository):
        path = paths.get(repository or "")
        checkout = scope.checkout or (path if path and os.path.isdir(path) else None)
        found.append(
            Subject(
                repository, path, checkout, scope.client, reader, reflected.get(repository or "", 0)
            )
        )
    return [subject for subject in found if subject.sessions_by_client()]


def count_unreflected(scope: Scope) -> int:
    """Where a reflection is due. As in the lists, a sub-agent is no session, even with its parent gone."""
    due = (subject for subject in subjects_in(scope) if subject.is_due)
    return sum(dossiers.count_started_by_a_person(each.shown, each.reflected_at) for each in due)
