"""What patterns are counted by, and the sessions that have read a dossier."""

from ax_tui.store.database import Database

SCHEMA = """
ALTER TABLE friction ADD COLUMN kind TEXT NOT NULL DEFAULT '';
ALTER TABLE friction ADD COLUMN event INTEGER NOT NULL DEFAULT 0;
ALTER TABLE friction ADD COLUMN at REAL NOT NULL DEFAULT 0;
ALTER TABLE friction ADD COLUMN calls INTEGER NOT NULL DEFAULT 0;
ALTER TABLE friction ADD COLUMN tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE friction ADD COLUMN is_pooled INTEGER NOT NULL DEFAULT 0;
UPDATE friction SET kind = 'unverified',
    finding = json_set(finding, '$.ran', json_extract(finding, '$.detail.files'))
    WHERE json_extract(finding, '$.detector') = 'unverified_ending';
DELETE FROM friction WHERE cause GLOB 'across:*';
DELETE FROM phrase;
DELETE FROM phrase_word;
ALTER TABLE session ADD COLUMN has_reflected INTEGER NOT NULL DEFAULT 0;
CREATE INDEX session_reflected ON session (family) WHERE has_reflected
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
