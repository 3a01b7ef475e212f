"""Where each live check applied in each session, and with what result. Checks go by their keys."""

from collections.abc import Iterable, Sequence
from typing import Literal

from ax_tui.store.database import AMONG, array, graph
from ax_tui.store.graph import queues
from ax_tui.store.graph.sessions import count_with_turns, in_any_of

Result = Literal["right", "mistake", "harmless", "unclear", "prevented", "backfired"]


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
    return len(queues.waiting("sightings")) >= count_with_turns()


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


def results_of(check: int) -> list[tuple[str, float, Result]]:
    """The family, time and result of each match, oldest first."""
    return graph.rows(
        """SELECT family, at, result FROM sighting JOIN session ON number = sighting.session
           WHERE tracked = ? ORDER BY at""",
        check,
    ).fetchall()


def latest_mistakes(check: int, limit: int) -> list[tuple[str, float, str, int]]:
    """The session's id, and the time, text and key of each turn."""
    return graph.rows(
        """SELECT id, sighting.at, text, key FROM sighting JOIN event ON key = sighting.event
           JOIN session ON session.number = sighting.session
           WHERE tracked = ? AND result = 'mistake' ORDER BY sighting.at DESC LIMIT ?""",
        *(check, limit),
    ).fetchall()


def checks_matched_in(sessions: Iterable[int]) -> list[int]:
    sql = f"SELECT DISTINCT tracked FROM sighting WHERE session {AMONG}"
    return graph.column(sql, array(sessions))


def families_with_commands(repositories: Sequence[str], before: float, at_most: int) -> int:
    """How many had begun by then and ran a shell command. With no `repositories`, in all."""
    families = graph.column(
        f"""SELECT DISTINCT family FROM session
            WHERE {in_any_of(repositories)} AND started_at < ?
              AND EXISTS (SELECT 1 FROM event WHERE session = session.number AND tool = 'shell')
            LIMIT ?""",
        *(array(repositories), before, at_most),
    )
    return len(families)
