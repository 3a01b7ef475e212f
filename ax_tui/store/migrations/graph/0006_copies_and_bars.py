"""Imported turns, titles that may tell of a barred folder, and reftable's stand-in for a branch."""

from ax_tui.store.database import Database

# Each session is written again, since a repair knows a row by its number of columns.
SCHEMA = """
ALTER TABLE session ADD COLUMN hides_title INTEGER NOT NULL DEFAULT 0;
UPDATE session SET hides_title = 0;
CREATE INDEX event_imported ON event (session) WHERE name = 'imported' AND kind != 'call';
UPDATE event SET branch = 'HEAD' WHERE branch = '.invalid';
UPDATE edited_file SET branch = 'HEAD' WHERE branch = '.invalid';
UPDATE session SET branch = 'HEAD' WHERE branch = '.invalid'
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
