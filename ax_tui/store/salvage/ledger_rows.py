"""Bring a ledger that was restored from its backup up to what the damaged one still holds."""

import contextlib
import sqlite3
from pathlib import Path

from ax_tui.store.database import Database
from ax_tui.store.soundness import checked_rows, columns_of

# What each table means to the user. The others are derived again.
_MEANINGS = {
    "decisions": ("decision", "experiment", "journal", "locked_verdict"),
    "lessons that you stated or reworded": ("lesson", "statement"),
    "diary entries and written retros": ("entry", "diary_head", "trust"),
    "tombstones (check `ax forget --list`)": ("tombstone",),
    "reports on the lessons in force": ("inspection", "breach"),
    "reports from hooks": ("delivery", "hooked_session"),
}


def salvage_ledger(damaged: Path, new: Database) -> list[str]:
    """A table that is sound replaces the backup's. Returns what the others are about."""
    tables = columns_of(new.sqlite)
    del tables["schema_migration"], tables["restoration"]
    connection = sqlite3.connect(f"{damaged.as_uri()}?mode=ro", uri=True)
    with contextlib.closing(connection) as old, new.writing():
        unread = {table for table, columns in tables.items() if not _copy(table, columns, old, new)}
        new.rows(
            """UPDATE proposal SET status = decision.status FROM decision
               WHERE decision.sig = proposal.sig AND decision.ended_at IS NULL"""
        )
    return [meaning for meaning, own in _MEANINGS.items() if not unread.isdisjoint(own)]


def decisions_in(new: Database) -> int:
    return int(new.value("SELECT count(*) FROM decision"))


def _copy(table: str, columns: list[str], old: sqlite3.Connection, new: Database) -> bool:
    """False if something may be lost. The backup's rows stand in for any that are in doubt."""
    names, marks = ", ".join(columns), ", ".join("?" * len(columns))
    try:
        rows = list(checked_rows(old, table, columns, referring_to=new.sqlite))
        # An entry never changes, so one that differs from the backup's is damaged.
        is_trusted = table != "entry" and _agrees_with_its_indexes(table, old)
        with new.writing():
            if is_trusted and all(rows):
                new.rows(f"DELETE FROM {table}")
            clash = "REPLACE" if is_trusted else "IGNORE"
            sql = f"INSERT OR {clash} INTO {table} ({names}) VALUES ({marks})"
            new.run_many(sql, filter(None, rows))
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if "disk is full" in str(error) or "disk I/O" in str(error):
            raise
        return False
    return set(rows) <= set(new.rows(f"SELECT {names} FROM {table}"))


def _agrees_with_its_indexes(table: str, old: sqlite3.Connection) -> bool:
    try:
        return old.execute(f"PRAGMA integrity_check({table})").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False
