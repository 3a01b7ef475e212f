"""Find the turns that one client imported from another, and the sessions they may have come from."""

from collections.abc import Iterable
from typing import NamedTuple

from ax_tui.core.events import IMPORTED
from ax_tui.store.database import AMONG, array, graph

_IS_IMPORTED = f"name = '{IMPORTED}' AND kind != 'call'"


class Candidate(NamedTuple):
    """A session that may be a copy or an original."""

    number: int
    id: str
    client: str
    cwd: str
    origin: str | None
    opened_at: float


def holders() -> set[int]:
    """The sessions that have imported turns."""
    return set(graph.column(f"SELECT DISTINCT session FROM event WHERE {_IS_IMPORTED}"))


def messages_of(session: int, only_imported: bool) -> list[tuple[int, str, str]]:
    """The key, kind and text of each, in order."""
    condition = _IS_IMPORTED if only_imported else "kind IN ('prompt', 'brief', 'reply')"
    sql = f"SELECT key, kind, text FROM event WHERE session = ? AND {condition} ORDER BY number"
    return graph.rows(sql, session).fetchall()


def candidates(numbers: Iterable[int]) -> list[Candidate]:
    return _oldest_first(f"number {AMONG}", array(numbers))


def candidates_beside(copy: Candidate) -> list[Candidate]:
    """Those in its folder, and the one that it names as its origin."""
    return _oldest_first("cwd = ? OR id = ?", copy.cwd, copy.origin)


def _oldest_first(condition: str, *values: object) -> list[Candidate]:
    sql = f"""SELECT number, id, client, cwd, forked_from, opened_at FROM session
              WHERE {condition} ORDER BY opened_at, id"""
    return list(map(Candidate._make, graph.rows(sql, *values)))
