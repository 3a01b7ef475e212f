"""Clones, of which a repository is a group that can be split again. They replace its aliases."""

import os

from ax_tui.core.events import id_of
from ax_tui.store.database import Database

SCHEMA = """
CREATE TABLE clone (
    id TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    origin TEXT NOT NULL,
    earlier_origins TEXT NOT NULL,
    git_folder TEXT NOT NULL,
    born INTEGER NOT NULL,
    stamp TEXT NOT NULL,
    is_replaced INTEGER NOT NULL,
    inode INTEGER NOT NULL DEFAULT 0,
    has_own_branch INTEGER NOT NULL DEFAULT 1,
    is_in_doubt INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX clone_git_folder ON clone (git_folder);
CREATE TABLE checkout (
    path TEXT NOT NULL,
    clone TEXT NOT NULL,
    moved_to TEXT,
    PRIMARY KEY (path, clone)
)
"""


def up(migrator: object, db: Database) -> None:
    db.run_script(SCHEMA)
    for repository, path in db.rows(
        "SELECT id, path FROM repository WHERE merged_into IS NULL"
    ).fetchall():
        sql = "SELECT alias FROM repository_alias WHERE repository = ? ORDER BY alias"
        _convert(db, repository, path, db.column(sql, repository))
    db.run_script("DROP TABLE repository_alias")


def _convert(db: Database, repository: str, main: str, aliases: list[str]) -> None:
    """Several remotes may be a wrong merge, so then only the disk and the sessions say what belongs together."""
    origins = [each for each in aliases if each.startswith("remote:")]
    paths = [each[5:] for each in aliases if each.startswith("path:")]
    folders = [each[4:] for each in aliases if each.startswith("git:")]
    own = f"{main}/.git" if f"{main}/.git" in folders else folders[0] if len(folders) == 1 else ""
    is_doubtful = len(origins) > 1
    origin = origins[0] if len(origins) == 1 else ""
    clones = {main: repository}
    # No git folder has the stamp `?`, so each is looked at again. A clone with none is not on disk.
    sql = "INSERT INTO clone VALUES (?1, ?2, ?3, '[]', ?4, 0, iif(?4 = '', '', '?'), 0, 0, 1, ?5)"
    db.rows(sql, repository, main, origin, own, is_doubtful)
    for folder in (each for each in folders if each != own):
        root = os.path.dirname(folder) if folder.endswith("/.git") else folder
        clones[root] = id_of("clone", folder)
        db.rows("INSERT INTO repository VALUES (?, ?, ?)", clones[root], root, repository)
        own_origin = "" if is_doubtful else origin or f"path:{main}"
        db.rows(sql, clones[root], root, own_origin, folder, is_doubtful)
    for path in {*paths, *clones}:
        holders = [root for root in clones if f"{path}/".startswith(f"{root}/")]
        if holders or not is_doubtful or len(folders) == 1:
            clone = clones[max(holders, key=len, default=main)]
            db.rows("INSERT INTO checkout VALUES (?, ?, NULL)", path, clone)
