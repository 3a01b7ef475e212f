"""Commits, what each session did, and the search index."""

from ax_tui.store.database import Database

SCHEMA = """
ALTER TABLE event ADD COLUMN shas TEXT NOT NULL DEFAULT '';
CREATE TABLE git_commit (
    number INTEGER PRIMARY KEY,
    sha TEXT NOT NULL,
    repository TEXT NOT NULL,
    state TEXT NOT NULL,
    authored_at REAL NOT NULL,
    committed_at REAL NOT NULL,
    author TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    files TEXT NOT NULL,
    UNIQUE (sha, repository)
);
CREATE INDEX git_commit_time ON git_commit (repository, authored_at);
CREATE INDEX git_commit_subject ON git_commit (subject);
CREATE TABLE commit_call (
    session INTEGER NOT NULL,
    event INTEGER NOT NULL,
    at REAL NOT NULL,
    until REAL NOT NULL,
    sha TEXT NOT NULL,
    subject TEXT NOT NULL,
    printed TEXT NOT NULL,
    files TEXT NOT NULL
);
CREATE INDEX commit_call_session ON commit_call (session);
CREATE INDEX commit_call_sha ON commit_call (sha);
CREATE INDEX commit_call_subject ON commit_call (subject);
CREATE INDEX commit_call_time ON commit_call (until);
CREATE TABLE edited_file (
    session INTEGER NOT NULL,
    path TEXT NOT NULL,
    edits INTEGER NOT NULL,
    event INTEGER NOT NULL,
    first_at REAL NOT NULL,
    last_at REAL NOT NULL,
    branch TEXT NOT NULL,
    PRIMARY KEY (session, path)
) WITHOUT ROWID;
CREATE INDEX edited_file_path ON edited_file (path, last_at);
CREATE TABLE tool_use (
    session INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    worked INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    misused INTEGER NOT NULL,
    example TEXT NOT NULL,
    folder TEXT NOT NULL,
    failure INTEGER,
    error TEXT NOT NULL,
    PRIMARY KEY (session, name)
) WITHOUT ROWID;
CREATE TABLE skill_use (
    session INTEGER NOT NULL,
    name TEXT NOT NULL,
    event INTEGER NOT NULL,
    at REAL NOT NULL,
    calls_after INTEGER NOT NULL,
    failures_after INTEGER NOT NULL
);
CREATE INDEX skill_use_session ON skill_use (session);
CREATE TABLE diagnostic (
    session INTEGER NOT NULL,
    event INTEGER NOT NULL,
    code TEXT NOT NULL,
    file TEXT NOT NULL,
    message TEXT NOT NULL
);
CREATE INDEX diagnostic_session ON diagnostic (session);
CREATE TABLE document (
    id INTEGER PRIMARY KEY,
    owner NOT NULL,
    ref NOT NULL,
    kind TEXT NOT NULL,
    repository TEXT,
    at REAL NOT NULL,
    digest INTEGER NOT NULL
);
CREATE INDEX document_owner ON document (owner);
CREATE VIRTUAL TABLE document_text USING fts5(text, place, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE INDEX session_ended ON session (repository, ended_at)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
