"""Clones, and the folders in which each has been checked out."""

from peewee import fn

from ax_tui.core.events import id_of
from ax_tui.store.database import ledger, rows_of
from ax_tui.store.ledger.models import Checkout, Clone, Repository

# Clones are looked up for each session that is placed, where the query builder would cost the most.


def listed() -> list[Clone]:
    """Oldest first."""
    return rows_of(Clone, "TRUE ORDER BY rowid")


def of_repository(repository: str) -> list[Clone]:
    members = "SELECT id FROM repository WHERE ?1 IN (id, merged_into)"
    return rows_of(Clone, f"id IN ({members}) ORDER BY rowid", repository)


def at(path: str) -> list[Clone]:
    """Each that has had a checkout there, oldest first."""
    return rows_of(Clone, "id IN (SELECT clone FROM checkout WHERE path = ?) ORDER BY rowid", path)


def in_git_folder(folder: str) -> Clone | None:
    """The one that was last seen there."""
    return next(iter(rows_of(Clone, "git_folder = ? AND NOT is_replaced", folder)), None)


def born_at(born: int) -> list[Clone]:
    return rows_of(Clone, "born = ?1 AND ?1 != 0", born)


def digest() -> str:
    """A fingerprint of all clones. It changes when any clone does."""
    return id_of(str(ledger.tuples(Clone.select()).fetchall()))


def mark_off_disk(clone: str) -> None:
    Clone.update(stamp="").where(Clone.id == clone).execute()


def add(root: str, origin: str, git_folder: str = "") -> Clone:
    """Its id follows from where it is, so that a ledger which is made again gives the same ones."""
    minted = id_of(f"git:{git_folder}" if git_folder else f"path:{root}")
    while Repository.get_or_none(Repository.id == minted):
        minted = id_of(minted)
    Repository.create(id=minted, path=root)
    add_checkout(root, minted)
    return Clone.create(
        id=minted,
        root=root,
        origin=origin,
        earlier_origins=[],
        git_folder=git_folder,
        born=0,
        stamp="",
        is_replaced=False,
    )


def add_checkout(path: str, clone: str) -> None:
    Checkout.insert(path=path, clone=clone).on_conflict_ignore().execute()


def checkouts_of(clone: str) -> list[str]:
    return list(Checkout.select(Checkout.path).where(Checkout.clone == clone).scalars())


def record_move(clone: str, old: str, new: str) -> None:
    was_there = (Checkout.path == old) | (Checkout.moved_to == old)
    Checkout.update(moved_to=fn.nullif(new, Checkout.path)).where(
        Checkout.clone == clone, was_there
    ).execute()
    add_checkout(new, clone)


def earlier_paths_of(checkout: str) -> list[str]:
    return list(Checkout.select(Checkout.path).where(Checkout.moved_to == checkout).scalars())
