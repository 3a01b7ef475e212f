"""A copy of the ledger that has every decision, kept beside it."""

import contextlib
import os
import sqlite3
import time
from pathlib import Path

from ax_tui.core import paths
from ax_tui.core.locks import lock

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


def backup_file() -> Path:
    return paths.data_folder() / "backups" / "ledger.db"


def damaged_folder() -> Path:
    """Where a repair puts the files that it replaces."""
    return paths.data_folder() / "damaged"


def opened_backup() -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(
        sqlite3.connect(f"{backup_file().as_uri()}?mode=ro&immutable=1", uri=True)
    )


def refresh(ledger: sqlite3.Connection, always: bool = False) -> None:
    """A copy that is not sound never replaces the last one. Raises what the disk or SQLite does."""
    if not always and _is_current(ledger):
        return
    with lock("backup"):
        paths.make_private(backup_file().parent)
        scratch = backup_file().with_suffix(".new")
        try:
            paths.write_private(scratch, b"")
            with contextlib.closing(sqlite3.connect(scratch)) as copy:
                copy.execute("PRAGMA journal_mode = off")
                ledger.backup(copy)
                copy.execute("PRAGMA journal_mode = off")
                if not is_sound(copy):
                    raise sqlite3.DatabaseError("ledger.db is malformed")
            os.replace(scratch, backup_file())
        finally:
            scratch.unlink(missing_ok=True)


def is_sound(copy: sqlite3.Connection) -> bool:
    from ax_tui.store.soundness import unreadable_table  # It needs the models, which need this.

    verdict = copy.execute("PRAGMA integrity_check(1)").fetchall()
    return verdict == [("ok",)] and not unreadable_table(copy)


def _is_current(ledger: sqlite3.Connection) -> bool:
    try:
        if abs(time.time() - backup_file().stat().st_mtime) > MAX_AGE_SECONDS:
            return False
        with opened_backup() as backup:
            saved = backup.execute(_WHAT_A_PERSON_DID).fetchall()
    except (OSError, sqlite3.Error):
        return False
    return saved == ledger.execute(_WHAT_A_PERSON_DID).fetchall()


def restore_into(empty: sqlite3.Connection) -> bool:
    """False if there is no backup."""
    if not backup_file().exists():
        return False
    with opened_backup() as backup:
        backup.backup(empty)
    return True
