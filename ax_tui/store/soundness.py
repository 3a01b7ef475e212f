"""Find the damage that SQLite's own checks pass: a value that ax cannot read, or a missing column."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence

import msgspec

from ax_tui.core.findings import Friction, Retro
from ax_tui.store import fields
from ax_tui.store.ledger import Experiment, Lesson, Proposal, Statement
from ax_tui.store.tombstones import Covers

Decode = Callable[[str], object]

# A diary entry is signed, so `ax diary verify` judges it, and its readers pass over a bad one.
_LEFT_TO_THE_DIARY = "entry"
_DECODERS: dict[tuple[str, str], Decode] = {
    **{
        (model._meta.table_name, name): decode
        for model in (Lesson, Statement, Proposal, Experiment)
        for name, decode in fields.decoders_of(model).items()
    },
    ("tombstone", "covers"): msgspec.json.Decoder(Covers).decode,
    ("friction", "finding"): msgspec.json.Decoder(Friction).decode,
    ("derived_retro", "retro"): msgspec.json.Decoder(Retro).decode,
    **dict.fromkeys(
        [
            ("journal", "splices"),
            ("event", "arguments"),
            ("reader_state", "state"),
            ("git_commit", "files"),
            ("commit_call", "files"),
        ],
        msgspec.json.decode,
    ),
}
_NOT_UTF8 = object()


def columns_of(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """Of each ordinary table."""
    found: dict[str, list[str]] = {}
    for table, column in connection.execute(
        """SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
           WHERE t.type = 'table' AND t.rootpage AND t.name NOT GLOB 'sqlite_*'"""
    ):
        found.setdefault(table, []).append(column)
    return found


def unreadable_table(
    connection: sqlite3.Connection,
    expected: dict[str, list[str]] | None = None,
    sample: bool = False,
) -> str | None:
    """The first that lacks a column or has a bad value. A `sample` is 10,000 rows of each."""
    present = columns_of(connection)
    for table, columns in (expected or present).items():
        if not set(columns) <= set(present.get(table, ())):
            return table
        rows = checked_rows(connection, table, columns, 10_000 if sample else -1)
        if table != _LEFT_TO_THE_DIARY and None in rows:
            return table
    return None


def checked_rows(
    connection: sqlite3.Connection, table: str, columns: list[str], limit: int = -1
) -> Iterator[Sequence[object] | None]:
    """Each row, or None for one that cannot be read. Raises what SQLite does for a bad page."""
    decoders = [
        (n, _DECODERS[table, each]) for n, each in enumerate(columns) if (table, each) in _DECODERS
    ]
    sql = f"SELECT {', '.join(columns)} FROM {table} NOT INDEXED LIMIT {limit}"
    connection.text_factory = _text
    try:
        for row in connection.execute(sql):
            yield row if _NOT_UTF8 not in row and _decodes(row, decoders) else None
    finally:
        connection.text_factory = str


def _text(data: bytes) -> object:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return _NOT_UTF8


def _decodes(row: Sequence[str | None], decoders: list[tuple[int, Decode]]) -> bool:
    try:
        for index, decode in decoders:
            if (value := row[index]) is not None:
                decode(value)
    except (ValueError, TypeError):
        return False
    return True
