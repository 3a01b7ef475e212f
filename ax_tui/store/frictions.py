"""Friction, stored by session and read back by cause."""

import msgspec

from ax_tui.core.findings import Friction, Witnessed
from ax_tui.store import queues
from ax_tui.store.database import as_json, graph

# A cause that starts with this is not found, or replaced, a session at a time.
ACROSS_SESSIONS = "across:"
_decode = msgspec.json.Decoder(Friction).decode


def replace(session: int, frictions: list[Friction]) -> None:
    """Save a session's friction, and queue only the causes whose friction is not as it was."""
    own = f"FROM friction WHERE session = ? AND cause NOT GLOB '{ACROSS_SESSIONS}*'"
    before = graph.rows(f"SELECT session, cause, finding {own}", session).fetchall()
    after = [(session, each.cause, as_json(each)) for each in frictions]
    graph.rows(f"DELETE {own}", session)
    graph.run_many("INSERT INTO friction VALUES (?, ?, ?)", after)
    queues.add("lessons", {cause for _, cause, _ in {*before} ^ {*after} if cause})


def replace_cause(cause: str, frictions: list[tuple[str, Friction]]) -> None:
    """For friction that is found across sessions. Each comes with its session's id."""
    if graph.rows("DELETE FROM friction WHERE cause = ?", cause).rowcount or frictions:
        queues.add("lessons", [cause])
    graph.run_many(
        "INSERT INTO friction SELECT number, ?, ? FROM session WHERE id = ?",
        ((cause, as_json(each), session) for session, each in frictions),
    )


def of_session(session: int) -> list[Friction]:
    """What went wrong, without the requests and notes that are stored only to be counted."""
    rows = graph.column("SELECT finding FROM friction WHERE session = ? ORDER BY rowid", session)
    return [each for each in map(_decode, rows) if each.is_told]


def of_cause(cause: str) -> list[Witnessed]:
    """Newest first."""
    rows = graph.rows(
        """SELECT finding, id, family, coalesce(repository, '') FROM friction
           JOIN session ON number = friction.session WHERE cause = ?""",
        cause,
    )
    found = [Witnessed(_decode(finding), *rest) for finding, *rest in rows]
    return sorted(found, key=lambda each: (-each.friction.at, each.friction.event))
