"""Repositories by id and by alias. One that shares an alias with another merges with it.

An alias is `git:` a common directory, `remote:` a normalised remote, or `path:` a checkout.
"""

import os
from collections.abc import Iterable

from ax_tui.core.events import id_of
from ax_tui.store.database import ledger
from ax_tui.store.ledger import Repository


def by_alias(alias: str) -> str | None:
    found: str | None = ledger.value(
        "SELECT repository FROM repository_alias WHERE alias = ?", alias
    )
    return found


def aliases_of(repository: str) -> list[str]:
    return ledger.column("SELECT alias FROM repository_alias WHERE repository = ?", repository)


def merged() -> dict[str, str]:
    """Each retired id, and the id that stands for it now."""
    return dict(ledger.rows("SELECT id, merged_into FROM repository WHERE merged_into NOT NULL"))


def current(ids: Iterable[str]) -> list[str]:
    retired = merged()
    return sorted({retired.get(each, each) for each in ids})


def main_checkouts() -> dict[str, str]:
    """The main checkout for every id, retired ones too."""
    return dict(
        ledger.rows(
            """SELECT r.id, now.path FROM repository AS r
               JOIN repository AS now ON now.id = coalesce(r.merged_into, r.id)"""
        )
    )


def is_identified(repository: str) -> bool:
    """It has a remote or is still on disk, so it is not another one's worktree or old name."""
    return any(
        alias.startswith("remote:") or (alias.startswith("git:") and os.path.isdir(alias[4:]))
        for alias in aliases_of(repository)
    )


def record(aliases: list[str], path: str) -> str:
    """The id of the repository with these aliases, made or merged as they require."""
    with ledger.writing():
        found = {alias: by_alias(alias) for alias in aliases}
        ids = set(filter(None, found.values()))
        known = sorted(
            (Repository.get_by_id(each) for each in ids), key=lambda each: _rank(each.path)
        )
        keeper = known[0] if known else Repository.create(id=id_of(aliases[0]), path=path)
        for other in known[1:]:
            _merge(other.id, keeper.id)
        if _rank(path)[:2] < _rank(keeper.path)[:2] or keeper.path.startswith(path + "/"):
            keeper.path = path
            keeper.save()
        for alias, owner in found.items():
            if owner is None:
                ledger.rows("INSERT INTO repository_alias VALUES (?, ?)", alias, keeper.id)
        return keeper.id


def _rank(path: str) -> tuple[bool, bool, int, str]:
    """Lowest for the path most likely to be the main checkout."""
    return not os.path.isdir(path), "worktrees" in path or "/workspaces/" in path, len(path), path


def _merge(loser: str, keeper: str) -> None:
    ledger.rows("UPDATE repository_alias SET repository = ? WHERE repository = ?", keeper, loser)
    ledger.rows(
        "UPDATE repository SET merged_into = ?1 WHERE ?2 IN (id, merged_into)", keeper, loser
    )
