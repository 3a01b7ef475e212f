"""The phase of work that a retro closes."""

from ax_tui.store.database import Database


def up(migrator: object, db: Database) -> None:
    db.run_script("ALTER TABLE entry ADD COLUMN phase TEXT NOT NULL DEFAULT ''")
