"""Repositories by id. Each is a group of clones, and `history/repositories/grouping.py` says which."""

from collections.abc import Iterable

from ax_tui.store.database import ledger
from ax_tui.store.ledger import clones
from ax_tui.store.ledger.models import Clone, Repository


def merged() -> dict[str, str]:
    """Each retired id, and the id that stands for it now."""
    # This and `main_checkouts` run for each row of history, where the query builder would cost the most.
    return dict(ledger.rows("SELECT id, merged_into FROM repository WHERE merged_into NOT NULL"))


def current(ids: Iterable[str]) -> list[str]:
    retired = merged()
    return sorted({retired.get(each, each) for each in ids})


def ids_of(repository: str) -> list[str]:
    """Its own, and the retired ones that it stands for."""
    own = (Repository.id == repository) | (Repository.merged_into == repository)
    return list(Repository.select(Repository.id).where(own).scalars())


def of_clone(clone: Clone) -> str:
    return current([clone.id])[0]


def with_origin(origin: str) -> str | None:
    clone = Clone.get_or_none(Clone.origin == origin) if origin else None
    return of_clone(clone) if clone else None


def main_checkouts() -> dict[str, str]:
    """The main checkout for every id, retired ones too."""
    return dict(
        ledger.rows(
            """SELECT r.id, now.path FROM repository AS r
               JOIN repository AS now ON now.id = coalesce(r.merged_into, r.id)"""
        )
    )


def git_folders(repository: str) -> list[str]:
    """Of each clone that is on disk."""
    return sorted(clone.git_folder for clone in clones.of_repository(repository) if clone.stamp)


def is_identified(repository: str) -> bool:
    """Whether a repository is known to be one of its own.

    It has a remote or is still on disk, so it is not another one's worktree or old name.
    """
    return any(
        clone.origin.startswith("remote:") or clone.stamp
        for clone in clones.of_repository(repository)
    )


def aliases_of(repository: str) -> list[str]:
    """What a hook knows its folders by: see `Place.aliases`."""
    found = []
    for clone in clones.of_repository(repository):
        if clone.git_folder and not clone.is_replaced:
            found.append(f"git:{clone.git_folder}" + f"@{clone.born}" * bool(clone.born))
        elif not (clone.git_folder or clone.origin):
            found.append(f"path:{clone.root}")
    return sorted(found)


def save_groups(groups: dict[str, list[str]], paths: dict[str, str]) -> None:
    """By the id that stands for each group. An id with no clone goes where its keeper has gone."""
    keepers = {member: keeper for keeper, members in groups.items() for member in members}
    for row in list(Repository.select()):
        own, merged_into = row.id, row.merged_into or ""
        keeper = keepers.get(own) or keepers.get(merged_into) or merged_into or own
        wanted = paths.get(own, row.path), None if keeper == own else keeper
        if wanted != (row.path, row.merged_into):
            row.path, row.merged_into = wanted
            row.save()
