"""When each reply came, and what it cost.

A stored reply has no time, and its transcript may be gone. A session's context grows, so its
replies are laid in order of size over its agent's turns. Reading the transcript corrects that.
"""

from ax_tui.store.database import Database

SCHEMA = """
ALTER TABLE usage ADD COLUMN cache_write_1h INTEGER NOT NULL DEFAULT 0;
ALTER TABLE usage ADD COLUMN at REAL NOT NULL DEFAULT 0;
ALTER TABLE usage ADD COLUMN dollars REAL;
CREATE TABLE model_rates (model TEXT PRIMARY KEY, rates TEXT NOT NULL) WITHOUT ROWID;
CREATE TEMP TABLE agent_turn (session, place, turns, at, PRIMARY KEY (session, place)) WITHOUT ROWID;
INSERT INTO agent_turn
    SELECT session, row_number() OVER (PARTITION BY session ORDER BY number),
           count(*) OVER (PARTITION BY session), at
    FROM event WHERE kind IN ('reply', 'call');
UPDATE usage SET at = coalesce(
    (SELECT at FROM agent_turn WHERE session = usage.session AND place = (
        SELECT (ranked.place * turns + replies - 1) / replies FROM agent_turn
        WHERE session = usage.session AND place = 1)),
    (SELECT started_at FROM session WHERE number = usage.session), 0)
FROM (SELECT key, count(*) OVER (PARTITION BY session) AS replies,
             row_number() OVER (PARTITION BY session ORDER BY input + cache_read + cache_write) AS place
      FROM usage) AS ranked
WHERE ranked.key = usage.key;
DROP TABLE agent_turn
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
