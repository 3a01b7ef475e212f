"""Where each live check applied in each session, and with what result. Checks go by their keys."""

from collections.abc import Iterable, Sequence

from ax_tui.store import queues
from ax_tui.store.database import graph


def tracked() -> set[int]:
    """The checks whose matches are kept."""
    return set(graph.column("SELECT key FROM tracked_check"))


def start_tracking(check: int) -> None:
    graph.rows("INSERT INTO tracked_check VALUES (?)", check)
    queues.add("backtests", [check])


def stop_tracking(check: int) -> None:
    graph.rows("DELETE FROM sighting WHERE tracked = ?", check)
    graph.rows("DELETE FROM tracked_check WHERE key = ?", check)


def is_every_session_queued() -> bool:
    sessions: int = graph.value("SELECT count(*) FROM session WHERE turns")
    return len(queues.waiting("sightings")) >= sessions


def repositories_of(sessions: Iterable[int]) -> dict[int, str | None]:
    sql = "SELECT repository FROM session WHERE number = ?"
    return {number: graph.value(sql, number) for number in sessions}


def replace(session: int, matches: Sequence[tuple[int, int, float, str]]) -> None:
    """Each match is a check, an event, a time and a result. Queues the checks for a new backtest."""
    before = graph.column("SELECT DISTINCT tracked FROM sighting WHERE session = ?", session)
    graph.rows("DELETE FROM sighting WHERE session = ?", session)
    rows = ((check, session, *rest) for check, *rest in matches)
    graph.run_many("INSERT INTO sighting VALUES (?, ?, ?, ?, ?)", rows)
    queues.add("backtests", {*before, *(match[0] for match in matches)})


def is_tracked(check: int) -> bool:
    return bool(graph.value("SELECT 1 FROM tracked_check WHERE key = ?", check))
