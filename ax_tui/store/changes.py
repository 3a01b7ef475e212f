"""Notice that another thread or process has written to either database."""

from ax_tui.store.database import graph, ledger


def data_version() -> list[tuple[int, int]]:
    """Comparable only with earlier values from the same thread. It never waits."""
    return [
        (database.follow_file(), database.value("PRAGMA data_version"))
        for database in (graph, ledger)
    ]
