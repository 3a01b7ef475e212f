"""What readers of later sessions have reported about the lessons in force."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE inspection (
    id INTEGER PRIMARY KEY,
    lesson TEXT NOT NULL,
    repository TEXT NOT NULL,
    client TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE TABLE breach (
    lesson TEXT NOT NULL,
    event INTEGER NOT NULL,
    session TEXT NOT NULL,
    at REAL NOT NULL,
    rewording TEXT NOT NULL,
    PRIMARY KEY (lesson, event)
)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
