"""What the user had ax forget, and each time that the ledger was restored from its backup."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE tombstone (
    name TEXT PRIMARY KEY,
    at REAL NOT NULL,
    is_carried_out INTEGER NOT NULL,
    covers TEXT NOT NULL
);
CREATE TABLE restoration (token TEXT NOT NULL)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
