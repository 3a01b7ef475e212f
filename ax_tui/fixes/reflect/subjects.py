"""Whose history one dossier is about."""

import os

from msgspec import Struct

from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.learning.verifier import MIN_WITNESSES
from ax_tui.store import reflections, repositories
from ax_tui.store.database import graph
from ax_tui.store.frictions import IS_A_WITNESS

ENOUGH_NEW_SESSIONS = 10
# For a query on `session`, with `Subject.values` as its first parameters.
MAY_BE_SHOWN = f"?2 IN ('', client) AND family IS NOT (SELECT family FROM session WHERE id = ?3) AND {IS_A_WITNESS}"
IN_SUBJECT = f"repository IS ?1 AND {MAY_BE_SHOWN}"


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
    def values(self) -> tuple[object, ...]:
        return self.repository, self.client, self.reader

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
        sql = f"""SELECT client, count(DISTINCT family) FROM session
                  WHERE {IN_SUBJECT} AND turns > 1 AND ended_at > ?4 GROUP BY client ORDER BY 2 DESC"""
        return dict(graph.rows(sql, *self.values, since))

    def sessions_elsewhere(self) -> dict[str, str]:
        """The client of each session in another repository that a pooled error lets the dossier quote."""
        pooled = "FROM session JOIN friction ON friction.session = number WHERE is_pooled"
        sql = f"""SELECT DISTINCT session.id, client {pooled} AND repository IS NOT ?1 AND {MAY_BE_SHOWN}
                  AND cause IN (SELECT cause {pooled} AND {IN_SUBJECT})"""
        return dict(graph.rows(sql, *self.values))


def subjects_in(scope: Scope, reader: str = "") -> list[Subject]:
    """Those that have sessions, the most recently active first."""
    sql = """SELECT repository FROM session WHERE turns > 1 AND (?1 IS NULL OR repository = ?1)
             GROUP BY repository ORDER BY max(ended_at) DESC"""
    paths, reflected = repositories.main_checkouts(), reflections.latest()
    found = []
    for repository in graph.column(sql, scope.repository):
        path = paths.get(repository)
        checkout = scope.checkout or (path if path and os.path.isdir(path) else None)
        found.append(
            Subject(
                repository, path, checkout, scope.client, reader, reflected.get(repository or "", 0)
            )
        )
    return [subject for subject in found if subject.sessions_by_client()]
