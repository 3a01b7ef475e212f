"""Each reflection, and the lessons that are still tied to the causes of an earlier release."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE reflection (
    id INTEGER PRIMARY KEY,
    repository TEXT NOT NULL,
    at REAL NOT NULL,
    was_answered INTEGER NOT NULL,
    receipt INTEGER
);
CREATE TABLE untied_lesson (id TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO untied_lesson SELECT id FROM lesson WHERE merged_into IS NULL
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
