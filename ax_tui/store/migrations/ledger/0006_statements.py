"""Lessons that somebody stated outright, and the retros that the user has read."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE statement (
    id TEXT PRIMARY KEY,
    lesson TEXT NOT NULL,
    repository TEXT NOT NULL,
    session TEXT NOT NULL,
    event INTEGER NOT NULL,
    at REAL NOT NULL,
    origin TEXT NOT NULL,
    quote TEXT NOT NULL,
    draft TEXT NOT NULL,
    cause TEXT
);
CREATE INDEX statement_lesson ON statement (lesson);
CREATE TABLE read_retro (session TEXT PRIMARY KEY, as_of REAL NOT NULL) WITHOUT ROWID
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
