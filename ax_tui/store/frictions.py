"""Friction, stored by session and read back by cause."""

import msgspec

from ax_tui.core.findings import Friction, Witnessed
from ax_tui.store import queues
from ax_tui.store.database import as_json, graph

_decode = msgspec.json.Decoder(Friction).decode


def replace(session: int, frictions: list[Friction]) -> None:
    """Save a session's friction, and queue every cause that gained or lost some."""
    causes = set(graph.column("SELECT cause FROM friction WHERE session = ?", session))
    graph.rows("DELETE FROM friction WHERE session = ?", session)
    graph.run_many(
        "INSERT INTO friction VALUES (?, ?, ?)",
        ((session, each.cause, as_json(each)) for each in frictions),
    )
    queues.add("lessons", (causes | {each.cause for each in frictions}) - {""})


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
