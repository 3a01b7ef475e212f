"""Fill a new graph with what can still be read from a damaged one."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from ax_tui.store.database import AMONG, Database, array
from ax_tui.store.salvage import pages
from ax_tui.store.salvage.pages import Value

# Everything else in the graph is derived from these, or from git.
_TABLES = ("event", "usage", "session", "source_file")
_TYPES = {"INTEGER": (int,), "REAL": (int, float), "TEXT": (str,), "BLOB": (bytes,)}
_TURNS_FOUND = "(SELECT count(*) FROM event WHERE event.session = session.number)"


class Salvage(Struct, frozen=True):
    """`incomplete` sessions lack turns, and have no transcript to get them from.

    `nameless` has one turn's key for each session whose own row could not be read.
    """

    sessions: int
    incomplete: list[str]
    nameless: list[int]


def salvage(damaged: Path, new: Database, in_reach: list[str]) -> Salvage:
    """`in_reach` are the paths of the transcripts that the next catch-up will read."""
    with new.writing():
        _copy_rows(damaged, new)
        new.rows("DELETE FROM event WHERE arguments NOT NULL AND NOT json_valid(arguments)")
        unowned = "session NOT IN (SELECT number FROM session)"
        nameless = new.column(f"SELECT min(key) FROM event WHERE {unowned} GROUP BY session")
        incomplete = _prefer_transcripts(new, set(map(os.fsencode, in_reach)))
        for table in ("event", "usage"):
            new.rows(f"DELETE FROM {table} WHERE {unowned}")
        new.rows("UPDATE source_file SET modified_ns = 0")
        new.rows("INSERT INTO pending SELECT 'places', number FROM session")
    return Salvage(new.value("SELECT count(*) FROM session WHERE turns"), incomplete, nameless)


def _copy_rows(damaged: Path, new: Database) -> None:
    """A page does not say which table it is from, but no two of these have as many columns."""
    shapes = {
        len(columns): (table, columns) for table in _TABLES if (columns := _columns(new, table))
    }
    with damaged.open("rb") as file:
        for row_id, values in pages.readable_rows(file):
            table, columns = shapes.get(len(values), ("", []))
            if table and all(fits(value) for fits, value in zip(columns, values, strict=True)):
                marks = ", ".join("?" * len(values))
                new.rows(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", row_id, *values[1:])


def _columns(new: Database, table: str) -> list[Callable[[Value], bool]]:
    def test(kind: str, is_required: bool, is_row_id: bool) -> Callable[[Value], bool]:
        types = () if is_row_id else _TYPES[kind]
        return lambda value: not is_required if value is None else isinstance(value, types)

    sql = 'SELECT type, "notnull", pk FROM pragma_table_info(?)'
    return [test(*row) for row in new.rows(sql, table)]


def _prefer_transcripts(new: Database, in_reach: set[bytes]) -> list[str]:
    """A row may be wrong though it can be read, so a session that has its transcript starts over.

    Returns the others that lack turns.
    """
    rows = new.rows(
        f"""SELECT session.id, path, read_to, turns != {_TURNS_FOUND}
            FROM session LEFT JOIN source_file ON source_file.id = file"""
    ).fetchall()
    on_disk = {
        session
        for session, path, read_to, _ in rows
        if path in in_reach and _is_whole(path, read_to)
    }
    new.rows(f"DELETE FROM session WHERE id {AMONG}", array(on_disk))
    new.rows(f"UPDATE session SET turns = {_TURNS_FOUND}")
    return sorted(session for session, *_, has_gaps in rows if has_gaps and session not in on_disk)


def _is_whole(path: bytes, read_to: int) -> bool:
    try:
        return os.access(path, os.R_OK) and (
            path.endswith(b".zst") or os.path.getsize(path) >= read_to
        )
    except OSError:
        return False
