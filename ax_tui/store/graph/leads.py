"""Look up sessions by how their steps begin, and the other way round."""

from collections.abc import Collection, Sequence

from ax_tui.store.database import AMONG, array, graph
from ax_tui.store.graph.sessions import in_any_of

_AWAITS_ANALYSIS = "EXISTS (SELECT 1 FROM pending WHERE stage = 'friction' AND item = +{})"


def of_session(session: int) -> list[str]:
    """There are none while it waits to be analysed, since what is stored may be out of date."""
    sql = f"SELECT words FROM lead WHERE session = ?1 AND NOT {_AWAITS_ANALYSIS.format('?1')}"
    return graph.column(sql, session)


def sessions_with(start: str | None, repositories: Sequence[str]) -> list[int]:
    """Those with a lead that begins with these whole words, or with None, all of them.

    With no `repositories`, it looks in all.
    """
    if start is None:
        sql = f"SELECT number FROM session WHERE {in_any_of(repositories)}"
        return graph.column(sql, array(repositories))
    sql = f"""SELECT DISTINCT number FROM lead CROSS JOIN session ON number = session
              WHERE words >= ? AND words < ? AND {in_any_of(repositories)}"""
    return graph.column(sql, start, f"{start}!", array(repositories))


def unknown_sessions(repositories: Sequence[str] = ()) -> set[int]:
    """Those that may have any lead: they wait to be analysed, or could not be."""
    sql = f"""SELECT number FROM session WHERE turns AND {in_any_of(repositories)}
              AND (NOT EXISTS (SELECT 1 FROM lead WHERE session = number)
                   OR {_AWAITS_ANALYSIS.format("number")})"""
    return set(graph.column(sql, array(repositories)))


def newest_first(sessions: Collection[int]) -> list[int]:
    sql = f"SELECT number FROM session WHERE turns AND number {AMONG} ORDER BY started_at DESC"
    return graph.column(sql, array(sessions))


def drop(session: int) -> None:
    """It then counts as having any."""
    graph.rows("DELETE FROM lead WHERE session = ?", session)
