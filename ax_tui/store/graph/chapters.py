"""What was found in the finished chapters of each long session, kept so that only its new part is read.

Triggers drop a chapter when a turn that it read changes, and all of a session's when one is deleted.
Saving a reply's tokens drops those that were costed without them.
"""

from collections.abc import Iterable

from ax_tui.store.database import AMONG, array, as_json, graph


def of_session(session: int) -> list[str]:
    return graph.column("SELECT findings FROM chapter WHERE session = ? ORDER BY place", session)


def add(session: int, last_turn_read: int | None, findings: object) -> None:
    """After those that the session has."""
    graph.rows(
        """INSERT INTO chapter VALUES (
               ?1, (SELECT count(*) FROM chapter WHERE session = ?1), (SELECT number FROM event WHERE key = ?2),
               NOT EXISTS (SELECT 1 FROM pending WHERE stage = 'search' AND item = ?1), ?3)""",
        *(session, last_turn_read, as_json(findings)),
    )


def drop(sessions: Iterable[int]) -> None:
    graph.rows(f"DELETE FROM chapter WHERE session {AMONG}", array(sessions))


def drop_since(session: int, at: float) -> None:
    """The first that read up to this time, and all after it."""
    graph.rows(
        """DELETE FROM chapter WHERE session = ?1 AND place >= (
               SELECT min(place) FROM chapter JOIN event ON number = read_to
               WHERE chapter.session = ?1 AND at >= ?2)""",
        *(session, at),
    )


def indexed_to(session: int) -> int:
    """The number of the last turn up to which the search index is known to be right, or 0."""
    sql = "SELECT max(read_to) FROM chapter WHERE session = ? AND is_indexed"
    return graph.value(sql, session) or 0


def note_indexed(sessions: Iterable[int]) -> None:
    """Once for a batch, since each UPDATE makes the index write out a segment."""
    graph.rows(f"UPDATE chapter SET is_indexed = 1 WHERE session {AMONG}", array(sessions))
