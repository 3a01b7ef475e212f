"""The retro that ax derives for each session."""

import msgspec

from ax_tui.core import clock
from ax_tui.core.findings import DerivedRetro
from ax_tui.store.database import as_json, graph
from ax_tui.store.graph import queues, sessions
from ax_tui.store.ledger import entries

_FIRST_LOOK = "first look"


def save_derived(session: int, retro: DerivedRetro) -> None:
    graph.rows("INSERT OR REPLACE INTO derived_retro VALUES (?, ?)", session, as_json(retro))


def queue_sessions_with_new_entries() -> None:
    """A retro that somebody wrote is part of its session's friction."""
    if new := entries.sessions_since(int(queues.mark("entries") or 0)):
        with graph.writing():
            queues.add("friction", sessions.numbers_of(new.values()))
            queues.set_mark("entries", str(max(new)))


def derived(session: int) -> DerivedRetro:
    """An empty one if the session has none yet."""
    stored = graph.value("SELECT retro FROM derived_retro WHERE session = ?", session)
    return msgspec.json.decode(stored or "{}", type=DerivedRetro)


def note_first_look() -> None:
    if queues.mark(_FIRST_LOOK) is None:
        with graph.writing():
            queues.set_mark(_FIRST_LOOK, str(clock.now()))


def ended_since_first_look() -> dict[str, float]:
    """When each such session ended, of those that a person started."""
    sql = """SELECT id, ended_at FROM session WHERE turns > 0 AND role = ''
             AND ended_at > (SELECT CAST(value AS REAL) FROM mark WHERE name = ?)"""
    return dict(graph.rows(sql, _FIRST_LOOK))
