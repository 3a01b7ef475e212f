"""The retro that ax derives for each session."""

from ax_tui.core.findings import Retro
from ax_tui.store import entries, queues
from ax_tui.store.database import AMONG, array, as_json, graph


def save_derived(session: int, retro: Retro) -> None:
    graph.rows("INSERT OR REPLACE INTO derived_retro VALUES (?, ?)", session, as_json(retro))


def queue_sessions_with_new_entries() -> None:
    """A retro that somebody wrote is part of its session's friction."""
    if new := entries.sessions_since(int(queues.mark("entries") or 0)):
        with graph.writing():
            sql = f"SELECT number FROM session WHERE id {AMONG}"
            queues.add("friction", graph.column(sql, array(new.values())))
            queues.set_mark("entries", str(max(new)))
