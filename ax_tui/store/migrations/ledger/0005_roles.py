"""The roles that the user has given to skills."""

from ax_tui.store.database import Database


def up(migrator: object, db: Database) -> None:
    db.run_script("CREATE TABLE skill_role (name TEXT PRIMARY KEY, role TEXT NOT NULL)")
