"""Notice that another thread or process has written to either database."""

from ax_tui.store.database import graph, ledger


def data_version() -> tuple[int, int]:
    """Comparable only with earlier values from the same thread. It never waits."""
    return graph.value("PRAGMA data_version"), ledger.value("PRAGMA data_version")
