"""What hooks report, retros that somebody wrote, and calls to models."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE installation (
    path TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    backup TEXT,
    digest TEXT NOT NULL
);
CREATE TABLE profile (client TEXT NOT NULL, folder TEXT NOT NULL, PRIMARY KEY (client, folder));
CREATE TABLE hooked_session (
    session TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    profile TEXT NOT NULL,
    started_at REAL,
    heard_at REAL NOT NULL,
    has_ended INTEGER NOT NULL,
    awaits TEXT,
    asked_at REAL,
    endpoint TEXT NOT NULL,
    failed_at REAL
);
CREATE INDEX hooked_session_awaits ON hooked_session (awaits) WHERE awaits IS NOT NULL;
CREATE TABLE delivery (
    experiment INTEGER NOT NULL,
    session TEXT NOT NULL,
    way TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (experiment, session, way)
) WITHOUT ROWID;
CREATE TABLE model_call (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    purpose TEXT NOT NULL,
    model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    problem TEXT
);
CREATE INDEX model_call_at ON model_call (at)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
