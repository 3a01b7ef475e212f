"""Groups of sentences that say the same thing."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE phrase (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    words TEXT NOT NULL,
    cause TEXT NOT NULL,
    meaning BLOB,
    UNIQUE (kind, words)
);
CREATE TABLE phrase_word (
    word TEXT NOT NULL,
    phrase INTEGER NOT NULL,
    PRIMARY KEY (word, phrase)
) WITHOUT ROWID
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
