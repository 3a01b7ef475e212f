"""Read and replace the words in named columns of either database."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ax_tui.store.database import Database, as_json

# The columns of each table that hold words. A `$` marks JSON.
Columns = dict[str, str]


def values_in(database: Database, columns: Columns) -> Iterator[tuple[str, str, int, Any]]:
    """The stored words in these columns.

    With the table, column and row of each. A damaged one is taken as the text that is left.
    """
    for table, names in columns.items():
        for column in names.split():
            name = column.lstrip("$")
            sql = f"SELECT rowid, CAST({name} AS BLOB) FROM {table} WHERE {name} != ''"
            for row, stored in database.rows(sql):
                text = stored.decode(errors="replace")
                try:
                    value = msgspec.json.decode(text) if column[0] == "$" else text
                except msgspec.DecodeError:
                    yield table, name, row, text
                else:
                    yield table, column, row, value


def replace_value(database: Database, table: str, column: str, row: int, value: object) -> None:
    stored = as_json(value) if column[0] == "$" else value
    database.rows(f"UPDATE {table} SET {column.lstrip('$')} = ? WHERE rowid = ?", stored, row)
