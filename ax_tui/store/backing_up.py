"""Keep a copy of the ledger that has every decision. Closing the store brings it up to date."""

import contextlib
import os
import sqlite3
import time

from ax_tui.core import faults, paths
from ax_tui.core.locks import lock
from ax_tui.store.database import EXPECTED, explain, graph, ledger
from ax_tui.store.ledger_backup import backup_file, opened_backup

# What is mined can be mined again, and what hooks report matters less, so those may wait this long.
MAX_AGE_SECONDS = 3_600
_WHAT_A_PERSON_DID = """SELECT
    (SELECT count(*) + count(ended_at) FROM decision),
    (SELECT count(*) + count(closed_at) FROM experiment),
    (SELECT count(*) FROM locked_verdict),
    (SELECT count(*) FROM journal WHERE finished),
    (SELECT max(number) FROM entry),
    (SELECT count(*) || total(at) FROM statement),
    (SELECT group_concat(draft) FROM lesson WHERE json_extract(draft, '$.author') != 'ax'),
    (SELECT group_concat(name || at || is_carried_out) FROM tombstone),
    (SELECT group_concat(signer || weight) FROM trust),
    (SELECT group_concat(name || role) FROM skill_role),
    (SELECT group_concat(path || digest) FROM installation)"""


def close_store() -> str | None:
    """Close this thread's connections. Returns what kept the ledger from being backed up."""
    has_written = not ledger.is_closed() and ledger.sqlite.total_changes
    problem = back_up_ledger() if has_written and not ledger.sqlite.in_transaction else None
    for database in (graph, ledger):
        if not database.deferred:
            database.close()
    return problem


def back_up_ledger() -> str | None:
    """What was just saved stands even if this fails, so a failure is only logged and returned."""
    ledger.follow_file()
    try:
        refresh()
    except EXPECTED as error:
        faults.log(str(paths.data_folder()), "backup", problem := str(explain(error)))
        return problem
    return None


def refresh(always: bool = False) -> None:
    """A copy that is not sound never replaces the last one. Raises what the disk or SQLite does."""
    if not always and _is_current():
        return
    with lock("backup"):
        paths.make_private(backup_file().parent)
        scratch = backup_file().with_suffix(".new")
        try:
            paths.write_private(scratch, b"")
            with contextlib.closing(sqlite3.connect(scratch)) as copy:
                copy.execute("PRAGMA journal_mode = off")
                ledger.sqlite.backup(copy)
                copy.execute("PRAGMA journal_mode = off")
                if not _is_sound(copy):
                    raise sqlite3.DatabaseError("ledger.db is malformed")
            os.replace(scratch, backup_file())
        finally:
            scratch.unlink(missing_ok=True)


def is_backup_sound() -> bool:
    try:
        with opened_backup() as backup:
            return _is_sound(backup)
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return False


def _is_sound(copy: sqlite3.Connection) -> bool:
    from ax_tui.store.soundness import unreadable_table  # Most commands never need to load it.

    verdict = copy.execute("PRAGMA integrity_check(1)").fetchall()
    return verdict == [("ok",)] and not unreadable_table(copy)


def _is_current() -> bool:
    try:
        if abs(time.time() - backup_file().stat().st_mtime) > MAX_AGE_SECONDS:
            return False
        with opened_backup() as backup:
            saved = backup.execute(_WHAT_A_PERSON_DID).fetchall()
    except (OSError, sqlite3.Error):
        return False
    return saved == ledger.rows(_WHAT_A_PERSON_DID).fetchall()
