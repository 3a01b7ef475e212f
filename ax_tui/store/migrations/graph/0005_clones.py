"""Each session's clone. All are placed again, which parts repositories that were wrongly merged."""

from ax_tui.store.database import Database

SCHEMA = """
ALTER TABLE session ADD COLUMN clone TEXT;
CREATE INDEX session_clone ON session (clone, repository);
INSERT OR IGNORE INTO pending SELECT 'places', number FROM session
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
