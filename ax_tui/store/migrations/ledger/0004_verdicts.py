"""Trials, what each experiment has observed, locked verdicts, and the proposals that follow them."""

from ax_tui.store.database import Database

SCHEMA = """
ALTER TABLE experiment ADD COLUMN trial_seed TEXT;
ALTER TABLE experiment ADD COLUMN ended_by TEXT;
ALTER TABLE experiment ADD COLUMN observed TEXT NOT NULL DEFAULT '{}';
ALTER TABLE proposal ADD COLUMN follow_up TEXT NOT NULL DEFAULT 'null';
ALTER TABLE proposal ADD COLUMN is_withdrawn INTEGER NOT NULL DEFAULT 0;
CREATE TABLE locked_verdict (
    id INTEGER PRIMARY KEY,
    experiment INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    suggested TEXT,
    at REAL NOT NULL
)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
