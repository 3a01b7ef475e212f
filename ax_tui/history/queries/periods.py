"""The sessions of a repository, in a period or around a date."""

from msgspec.structs import replace

from ax_tui.core.clock import DAY
from ax_tui.history.queries.scope import IN_SCOPE, Scope
from ax_tui.history.queries.sessions import SessionView, sessions_by_id
from ax_tui.store.database import graph


def sessions_in(scope: Scope, limit: int = 0, folder: str = "") -> list[SessionView]:
    """Those that a person started, newest first. A `folder` stands in for a repository."""
    ids = graph.column(
        f"""SELECT id FROM session WHERE {IN_SCOPE} AND turns > 0 AND role = ''
              AND (?5 = '' OR instr(cwd || '/', ?5 || '/') = 1)
            ORDER BY started_at DESC, id DESC LIMIT ?6""",
        *(*scope.values, folder.rstrip("/"), limit or -1),
    )
    return sessions_by_id(ids)


def sessions_around(scope: Scope, start: float, end: float, days: int) -> list[SessionView]:
    """The closest to that time first."""
    found = sessions_in(replace(scope, since=start - days * DAY, until=end + days * DAY))
    return sorted(
        found, key=lambda s: (max(0, s.started_at - end, start - s.ended_at), s.started_at)
    )
