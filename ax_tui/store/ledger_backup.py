"""Where the ledger's backup is kept, and how it is read. `backing_up` writes it."""

import contextlib
import sqlite3
from pathlib import Path

from ax_tui.core import paths


def backup_file() -> Path:
    return paths.data_folder() / "backups" / "ledger.db"


def damaged_folder() -> Path:
    """Where a repair puts the files that it replaces."""
    return paths.data_folder() / "damaged"


def opened_backup() -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(
        sqlite3.connect(f"{backup_file().as_uri()}?mode=ro&immutable=1", uri=True)
    )


def restore_into(empty: sqlite3.Connection) -> bool:
    """False if there is no backup."""
    if not backup_file().exists():
        return False
    with opened_backup() as backup:
        backup.backup(empty)
    return True
