"""Friction, stored by session and read back by cause."""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq

from ax_tui.core.findings import Friction, Witnessed, friction_from
from ax_tui.store.database import AMONG, array, as_json, graph
from ax_tui.store.graph import queues

# For a query on `session`. A family that has read a dossier only repeats what others showed.
HAS_READ_NO_DOSSIER = "family NOT IN (SELECT family FROM session WHERE has_reflected)"
# A red test is the work, unless running it another way mended it. A further error line in one output is not told.
IS_NOT_THE_WORK = """(kind != 'check' OR json_extract(finding, '$.remedy') IS NOT NULL)
                     AND json_extract(finding, '$.is_told') IS NULL"""
_WITNESSED = f"""SELECT finding, id, family, coalesce(repository, '') FROM friction
                 JOIN session ON number = friction.session WHERE {HAS_READ_NO_DOSSIER}"""


def replace(session: int, frictions: list[Friction]) -> None:
    """Save a session's friction, and queue only the causes whose friction is not as it was."""
    sql = "SELECT cause, finding FROM friction WHERE session = ? ORDER BY rowid"
    before = graph.rows(sql, session).fetchall()
    after = [(friction.cause, as_json(friction)) for friction in frictions]
    # A session that grows keeps its earlier friction.
    same = sum(takewhile(bool, map(eq, before, after)))
    before, after, frictions = before[same:], after[same:], frictions[same:]
    if before:
        graph.rows(
            """DELETE FROM friction WHERE rowid IN (
                   SELECT rowid FROM friction WHERE session = ? ORDER BY rowid DESC LIMIT ?)""",
            *(session, len(before)),
        )
    graph.run_many(
        "INSERT INTO friction VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (session, *row, e.kind, e.event, e.at, e.wasted_calls, e.wasted_tokens, e.is_pooled)
            for row, e in zip(after, frictions, strict=True)
        ),
    )
    queues.add("lessons", {cause for cause, _ in {*before} ^ {*after} if cause})


def mark_reflected(session: int) -> None:
    """Its family's friction stops counting."""
    sql = "UPDATE session SET has_reflected = 1 WHERE number = ? AND NOT has_reflected"
    if graph.rows(sql, session).rowcount:
        family = "SELECT number FROM session WHERE family = (SELECT family FROM session WHERE number = ?)"
        queues.causes_changed(graph.column(family, session))


def of_session(session: int) -> list[Friction]:
    """What went wrong, without the requests and notes that are stored only to be counted."""
    rows = graph.column("SELECT finding FROM friction WHERE session = ? ORDER BY rowid", session)
    return [friction for friction in map(friction_from, rows) if friction.is_told]


def of_cause(cause: str) -> list[Witnessed]:
    """Newest first."""
    return _witnessed("cause = ?", cause)


def at_turns(session: str, events: Iterable[int]) -> list[Witnessed]:
    return _witnessed(f"id = ? AND event {AMONG}", session, array(events))


def in_rows(rows: Iterable[int]) -> list[Witnessed]:
    return _witnessed(f"friction.rowid {AMONG}", array(rows))


def _witnessed(condition: str, *values: object) -> list[Witnessed]:
    rows = graph.rows(
        f"{_WITNESSED} AND {condition} ORDER BY at DESC, event, friction.rowid", *values
    )
    return [Witnessed(friction_from(finding), *rest) for finding, *rest in rows]


def causes_in(sessions: Iterable[int]) -> list[str]:
    sql = f"SELECT DISTINCT cause FROM friction WHERE session {AMONG}"
    return graph.column(sql, array(sessions))


def causes_in_repository(repository: str, without: Iterable[int]) -> list[str]:
    """Leaving out the sessions with those numbers."""
    sql = f"""SELECT cause FROM session JOIN friction ON session = number
              WHERE repository = ? AND number NOT {AMONG}"""
    return graph.column(sql, repository, array(without))


def has_cause(cause: str) -> bool:
    return bool(graph.value("SELECT 1 FROM friction WHERE cause = ?", cause))


def has_an_error(causes: Iterable[str]) -> bool:
    sql = f"SELECT 1 FROM friction WHERE cause {AMONG} AND kind = 'error'"
    return bool(graph.value(sql, array(causes)))


def cause_of_phrase(text: str) -> str:
    sql = "SELECT cause FROM friction WHERE json_extract(finding, '$.phrase.text') = ?"
    return graph.value(sql, text) or ""
