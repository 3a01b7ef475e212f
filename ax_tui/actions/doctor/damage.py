"""Tell whether a database that opens is sound."""

import contextlib

from ax_tui.core.errors import AxError
from ax_tui.core.text import one_line
from ax_tui.store import soundness
from ax_tui.store.database import FAULTS, Database, explain, graph, ledger
from ax_tui.store.graph import search


def damage_in(database: Database, thorough: bool) -> str | None:
    """What is wrong, if anything. Some damage raises instead."""
    if flaw := database.first_flaw(thorough):
        return one_line(flaw, 80)
    with contextlib.closing(database.blank_copy()) as blank:
        expected = soundness.columns_of(blank)
    with database.reading():
        table = soundness.unreadable_table(database.sqlite, expected, sample=not thorough)
    if table:
        return f"its table {table} cannot be read"
    if thorough and database is graph:
        search.verify()
    return None


def damage_as_an_error() -> AxError | None:
    """For the first of the open databases that is damaged."""
    for database in (ledger, graph):
        try:
            if not database.is_closed() and (
                damage := damage_in(database, thorough=database is ledger)
            ):
                return explain(Exception(f"it is malformed ({damage})"), database.path)
        except FAULTS as error:
            return explain(error, database.path)
    return None
