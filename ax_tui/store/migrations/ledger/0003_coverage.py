"""The file of the user's own that already says what a proposal says."""

from ax_tui.store.database import Database


def up(migrator: object, db: Database) -> None:
    db.run_script("ALTER TABLE proposal ADD COLUMN covered_by TEXT")
