"""What a lesson's mistakes took."""

from ax_tui.store.database import Database


def up(migrator: object, db: Database) -> None:
    db.run_script("ALTER TABLE lesson ADD COLUMN toll TEXT NOT NULL DEFAULT '{}'")
