"""The version of the client that began each session, on which the guidance that it loaded depends."""

from ax_tui.store.database import Database


def up(migrator: object, db: Database) -> None:
    db.run_script("ALTER TABLE session ADD COLUMN version TEXT NOT NULL DEFAULT ''")
