"""What was found in the finished chapters of long sessions. A change to their turns drops it."""

from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE chapter (
    session INTEGER NOT NULL,
    place INTEGER NOT NULL,
    read_to INTEGER NOT NULL,
    is_indexed INTEGER NOT NULL,
    findings TEXT NOT NULL,
    PRIMARY KEY (session, place)
);
CREATE TRIGGER turn_changed AFTER UPDATE ON event BEGIN
    DELETE FROM chapter WHERE session = old.session AND read_to >= old.number; END;
CREATE TRIGGER turn_deleted AFTER DELETE ON event BEGIN
    DELETE FROM chapter WHERE session = old.session; END
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
