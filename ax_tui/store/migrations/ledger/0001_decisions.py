"""Repositories, lessons, proposals, and what the user decided about them."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE repository (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL,
    merged_into TEXT
);
CREATE TABLE repository_alias (alias TEXT PRIMARY KEY, repository TEXT NOT NULL);
CREATE INDEX repository_alias_repository ON repository_alias (repository);
CREATE TABLE lesson (
    id TEXT PRIMARY KEY,
    merged_into TEXT,
    supported INTEGER NOT NULL,
    draft TEXT NOT NULL,
    repository TEXT,
    repositories TEXT NOT NULL,
    witnesses INTEGER NOT NULL,
    occurrences INTEGER NOT NULL,
    wasted_calls INTEGER NOT NULL,
    wasted_tokens INTEGER NOT NULL,
    first_at REAL NOT NULL,
    last_at REAL NOT NULL,
    created_at REAL NOT NULL
);
CREATE TABLE lesson_source (
    cause TEXT NOT NULL,
    repository TEXT NOT NULL,
    lesson TEXT NOT NULL,
    PRIMARY KEY (cause, repository)
);
CREATE INDEX lesson_source_lesson ON lesson_source (lesson);
CREATE TABLE evidence (
    id INTEGER PRIMARY KEY,
    lesson TEXT NOT NULL,
    session TEXT NOT NULL,
    family TEXT NOT NULL,
    event INTEGER,
    at REAL NOT NULL,
    origin TEXT NOT NULL,
    quote TEXT NOT NULL
);
CREATE INDEX evidence_lesson ON evidence (lesson);
CREATE TABLE proposal (
    sig TEXT PRIMARY KEY,
    lesson TEXT NOT NULL,
    purpose TEXT NOT NULL,
    form TEXT NOT NULL,
    status TEXT NOT NULL,
    merged_into TEXT,
    backtest TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE INDEX proposal_lesson ON proposal (lesson);
CREATE TABLE decision (
    id INTEGER PRIMARY KEY,
    sig TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    witnesses INTEGER NOT NULL,
    at REAL NOT NULL,
    ended_at REAL
);
CREATE INDEX decision_sig ON decision (sig);
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    finished INTEGER NOT NULL,
    splices TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE TABLE experiment (
    id INTEGER PRIMARY KEY,
    sig TEXT NOT NULL,
    lesson TEXT NOT NULL,
    draft TEXT NOT NULL,
    form TEXT NOT NULL,
    repositories TEXT NOT NULL,
    checkout TEXT,
    clients TEXT NOT NULL,
    journal INTEGER NOT NULL,
    baseline TEXT NOT NULL,
    accepted_at REAL NOT NULL,
    closed_at REAL
);
CREATE INDEX experiment_sig ON experiment (sig)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
