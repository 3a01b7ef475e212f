"""Find the damage that SQLite's own checks pass: a value that ax cannot use, or a missing column."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal

import msgspec

from ax_tui.core.checks import schema
from ax_tui.core.findings import DerivedRetro, Draft, Form, Friction, Status
from ax_tui.core.verdicts import Purpose
from ax_tui.store import fields
from ax_tui.store.ledger.models import Experiment, Lesson, Proposal, Statement, StoredSplice
from ax_tui.store.ledger.tombstones import Covers

Decode = Callable[[str], object]

# A diary entry is signed, so `ax diary verify` judges it, and its readers pass over a bad one.
_LEFT_TO_THE_DIARY = "entry"
_DECODERS: dict[tuple[str, str], Decode] = {
    **{
        (model._meta.table_name, name): decode
        for model in (Lesson, Statement, Proposal, Experiment)
        for name, decode in fields.decoders_of(model).items()
    },
    ("proposal", "purpose"): partial(msgspec.convert, type=Literal["fix"] | Purpose),
    ("proposal", "status"): partial(msgspec.convert, type=Status),
    ("decision", "status"): partial(msgspec.convert, type=Status),
    ("proposal", "form"): partial(msgspec.convert, type=Form),
    ("experiment", "form"): partial(msgspec.convert, type=Form),
    ("journal", "splices"): msgspec.json.Decoder(list[StoredSplice]).decode,
    ("tombstone", "covers"): msgspec.json.Decoder(Covers).decode,
    ("friction", "finding"): msgspec.json.Decoder(Friction).decode,
    ("derived_retro", "retro"): msgspec.json.Decoder(DerivedRetro).decode,
    # It is empty for a transcript that is excluded, or that is always read whole.
    ("reader_state", "state"): lambda state: state and msgspec.json.decode(state),
    **dict.fromkeys(
        [
            ("event", "arguments"),
            ("git_commit", "files"),
            ("commit_call", "files"),
            ("chapter", "findings"),
        ],
        msgspec.json.decode,
    ),
}
_REFERENCES = {
    ("proposal", "lesson"): "SELECT id FROM lesson",
    ("experiment", "lesson"): "SELECT id FROM lesson",
    ("experiment", "sig"): "SELECT sig FROM proposal",
    ("decision", "sig"): "SELECT sig FROM proposal",
}
_NOT_UTF8 = object()


def columns_of(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """Of each ordinary table, in the order of their making: each after those that it refers to."""
    found: dict[str, list[str]] = {}
    for table, column in connection.execute(
        """SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
           WHERE t.type = 'table' AND t.rootpage AND t.name NOT GLOB 'sqlite_*'
           ORDER BY t.rowid, c.cid"""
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
        rows = checked_rows(connection, table, columns, connection, 10_000 if sample else -1)
        if table != _LEFT_TO_THE_DIARY and None in rows:
            return table
    return None


def checked_rows(
    connection: sqlite3.Connection,
    table: str,
    columns: list[str],
    referring_to: sqlite3.Connection,
    limit: int = -1,
) -> Iterator[Sequence[object] | None]:
    """Each row, or None for one that cannot be used. Raises what SQLite does for a bad page."""
    tests = [
        (index, test)
        for index, column in enumerate(columns)
        if (test := _DECODERS.get((table, column)) or _reference(table, column, referring_to))
    ]
    sql = f"SELECT {', '.join(columns)} FROM {table} NOT INDEXED LIMIT {limit}"
    connection.text_factory = _text
    try:
        for row in connection.execute(sql):
            yield row if _NOT_UTF8 not in row and _passes(row, tests) else None
    finally:
        connection.text_factory = str


def _reference(table: str, column: str, target: sqlite3.Connection) -> Decode | None:
    """Raises KeyError for a value that names no row."""
    sql = _REFERENCES.get((table, column))
    return {key: True for (key,) in target.execute(sql)}.__getitem__ if sql else None


def _text(data: bytes) -> object:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return _NOT_UTF8


def _passes(row: Sequence[str | None], tests: list[tuple[int, Decode]]) -> bool:
    try:
        for index, test in tests:
            found = None if (value := row[index]) is None else test(value)
            if isinstance(found, Draft) and found.check:
                schema.validate(found.check)
    except (ValueError, TypeError, KeyError):
        return False
    return True
