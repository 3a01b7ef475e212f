"""A deleted row's bytes stay in the index's segments, in free pages, in the log and in the backup."""

from ax_tui.store import backing_up
from ax_tui.store.database import Database, graph, ledger
from ax_tui.store.graph import search


def wipe_what_was_deleted() -> Database | None:
    """Returns the database that another program is reading, which cannot be wiped yet."""
    search.compact()
    for database in (graph, ledger):
        if not database.vacuum():
            return database
    backing_up.refresh(always=True)
    return None
