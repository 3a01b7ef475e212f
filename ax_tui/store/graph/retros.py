"""The retro that ax derives for each session."""

import msgspec

from ax_tui.core.findings import Retro
from ax_tui.store.database import as_json, graph
from ax_tui.store.graph import queues, sessions
from ax_tui.store.ledger import entries


def save_derived(session: int, retro: Retro) -> None:
    graph.rows("INSERT OR REPLACE INTO derived_retro VALUES (?, ?)", session, as_json(retro))


def queue_sessions_with_new_entries() -> None:
    """A retro that somebody wrote is part of its session's friction."""
    if new := entries.sessions_since(int(queues.mark("entries") or 0)):
        with graph.writing():
            queues.add("friction", sessions.numbers_of(new.values()))
            queues.set_mark("entries", str(max(new)))


def derived(session: int) -> Retro:
    """An empty one if the session has none yet."""
    stored = graph.value("SELECT retro FROM derived_retro WHERE session = ?", session)
    return msgspec.json.decode(stored or "{}", type=Retro)
