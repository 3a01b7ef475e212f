"""Keep a session's replies together. In the order of their keys, which are hashes, each had a page to itself."""

from ax_tui.store.database import Database

_COLUMNS = (
    "key, session, model, input, output, cache_read, cache_write, cache_write_1h, at, dollars"
)
SCHEMA = f"""
ALTER TABLE usage RENAME TO scattered_usage;
CREATE TABLE usage (
    serial INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    session INTEGER NOT NULL,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    cache_write_1h INTEGER NOT NULL DEFAULT 0,
    at REAL NOT NULL DEFAULT 0,
    dollars REAL
);
INSERT INTO usage ({_COLUMNS}) SELECT {_COLUMNS} FROM scattered_usage ORDER BY session, at;
DROP TABLE scattered_usage;
CREATE INDEX usage_session ON usage (session, at)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
