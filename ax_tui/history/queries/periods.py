"""The sessions of a repository, in a period or around a date."""

from msgspec.structs import replace

from ax_tui.core.clock import DAY
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.sessions import SessionView, sessions_by_id
from ax_tui.store.graph import session_lists


def sessions_in(scope: Scope, limit: int = 0, folder: str = "") -> list[SessionView]:
    """Those that a person started, newest first. A `folder` stands in for a repository."""
    ids = session_lists.started_by_a_person(scope.within, folder, limit)
    return sessions_by_id(ids)


def sessions_around(scope: Scope, start: float, end: float, days: int) -> list[SessionView]:
    """The closest to that time first."""
    found = sessions_in(replace(scope, since=start - days * DAY, until=end + days * DAY))
    return sorted(
        found, key=lambda s: (max(0, s.started_at - end, start - s.ended_at), s.started_at)
    )
