"""Sessions and their events, and what is derived from them."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE source_file (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,
    client TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    reader_version INTEGER NOT NULL,
    read_to INTEGER NOT NULL,
    fingerprint BLOB NOT NULL,
    skipped_lines INTEGER NOT NULL
);
CREATE TABLE reader_state (file INTEGER PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE session (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    client TEXT NOT NULL,
    file INTEGER NOT NULL,
    parent TEXT,
    forked_from TEXT,
    family TEXT NOT NULL,
    role TEXT NOT NULL,
    title TEXT NOT NULL,
    opening TEXT NOT NULL DEFAULT '',
    cwd TEXT NOT NULL,
    branch TEXT NOT NULL,
    remote TEXT NOT NULL,
    provider TEXT NOT NULL,
    repository TEXT,
    checkout TEXT,
    interactive INTEGER,
    opened_at REAL NOT NULL,
    started_at REAL NOT NULL DEFAULT 0,
    ended_at REAL NOT NULL DEFAULT 0,
    turns INTEGER NOT NULL DEFAULT 0,
    prompts INTEGER NOT NULL DEFAULT 0,
    tool_calls INTEGER NOT NULL DEFAULT 0,
    failed_calls INTEGER NOT NULL DEFAULT 0,
    interrupts INTEGER NOT NULL DEFAULT 0,
    rejections INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cache_read_tokens INTEGER NOT NULL DEFAULT 0,
    cache_write_tokens INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX session_newest ON session (started_at, id, role) WHERE turns > 0;
CREATE INDEX session_parent ON session (parent) WHERE parent IS NOT NULL;
CREATE INDEX session_family ON session (family);
CREATE INDEX session_repository ON session (repository);
CREATE TABLE event (
    number INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    session INTEGER NOT NULL,
    file INTEGER NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    tool TEXT NOT NULL,
    outcome TEXT NOT NULL,
    exit_code INTEGER,
    name TEXT NOT NULL,
    cwd TEXT NOT NULL,
    branch TEXT NOT NULL,
    call_id TEXT NOT NULL,
    output_at INTEGER,
    output_size INTEGER NOT NULL,
    arguments TEXT,
    text TEXT NOT NULL,
    output TEXT NOT NULL
);
CREATE INDEX event_session ON event (session);
CREATE TABLE usage (
    key INTEGER PRIMARY KEY,
    session INTEGER NOT NULL,
    model TEXT NOT NULL,
    input INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL
);
CREATE INDEX usage_session ON usage (session);
CREATE TABLE friction (
    session INTEGER NOT NULL,
    cause TEXT NOT NULL,
    finding TEXT NOT NULL
);
CREATE INDEX friction_session ON friction (session);
CREATE INDEX friction_cause ON friction (cause);
CREATE TABLE derived_retro (session INTEGER PRIMARY KEY, retro TEXT NOT NULL);
CREATE TABLE tracked_check (key INTEGER PRIMARY KEY);
CREATE TABLE sighting (
    tracked INTEGER NOT NULL,
    session INTEGER NOT NULL,
    event INTEGER NOT NULL,
    at REAL NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (tracked, session, event)
) WITHOUT ROWID;
CREATE INDEX sighting_session ON sighting (session);
CREATE TABLE pending (
    stage TEXT NOT NULL,
    item NOT NULL,
    PRIMARY KEY (stage, item)
) WITHOUT ROWID;
CREATE TABLE mark (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
