"""How each session's steps begin. Stored sessions get theirs by being analysed again."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE lead (
    session INTEGER NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (session, words)
) WITHOUT ROWID;
CREATE INDEX lead_words ON lead (words);
INSERT OR IGNORE INTO pending SELECT 'friction', number FROM session
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
