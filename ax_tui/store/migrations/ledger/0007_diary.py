"""Signed entries, and the authors whose packs are trusted."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE entry (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    signature TEXT NOT NULL,
    signer TEXT NOT NULL,
    previous TEXT,
    kind TEXT NOT NULL,
    form TEXT NOT NULL,
    author TEXT NOT NULL,
    at REAL NOT NULL,
    session TEXT,
    phase TEXT NOT NULL,
    tags TEXT NOT NULL,
    relations TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX entry_session ON entry (session);
CREATE INDEX entry_form ON entry (form);
CREATE TABLE diary_head (id TEXT NOT NULL, signer TEXT NOT NULL, signature TEXT NOT NULL);
CREATE TABLE trust (signer TEXT PRIMARY KEY, weight REAL NOT NULL, name TEXT NOT NULL) WITHOUT ROWID;
ALTER TABLE statement ADD COLUMN signer TEXT NOT NULL DEFAULT '';
ALTER TABLE statement ADD COLUMN incidents INTEGER NOT NULL DEFAULT 0
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
