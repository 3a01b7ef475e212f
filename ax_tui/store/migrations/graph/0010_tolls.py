"""Each friction's share of the model calls and interventions that it took, with their times."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE charge (
    session INTEGER NOT NULL,
    cause TEXT NOT NULL,
    event INTEGER NOT NULL,
    at REAL NOT NULL,
    dollars REAL NOT NULL,
    model_calls INTEGER NOT NULL,
    minutes REAL NOT NULL,
    interventions INTEGER NOT NULL,
    unpriced_tokens INTEGER NOT NULL
);
CREATE INDEX charge_session ON charge (session)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
