"""Keep the record of each clone true to the disk: folders are renamed and reused, and origins change."""

import contextlib
import os

from ax_tui.ingest.checkouts import Checkout, checkout_at, stamp_of
from ax_tui.ingest.renaming import follow_rename
from ax_tui.rules.places import birth_of
from ax_tui.store import clones
from ax_tui.store.database import graph, ledger
from ax_tui.store.ledger import Clone


def observe(checkout: Checkout) -> Clone:
    """The clone of a checkout that is on disk."""
    clone = clones.in_git_folder(checkout.common_folder)
    if clone and not _is_still(clone, checkout):
        clone.is_replaced, clone.stamp = True, ""
        clone.save()
        clone = None
    if clone is None and (clone := _renamed_to(checkout)):
        follow_rename(clone, checkout.main)
    clone = clone or clones.add(checkout.main, checkout.origin, checkout.common_folder)
    now = {
        "root": checkout.main,
        "origin": checkout.origin,
        "earlier_origins": sorted({*clone.earlier_origins, clone.origin} - {checkout.origin, ""}),
        "git_folder": checkout.common_folder,
        "born": checkout.born,
        "stamp": stamp_of(checkout.common_folder),
        "is_replaced": False,
    }
    if any(getattr(clone, name) != value for name, value in now.items()):
        for name, value in now.items():
            setattr(clone, name, value)
        clone.save()
    for path in {checkout.root, checkout.main}:
        clones.add_checkout(path, clone.id)
    return clone


def observe_what_has_changed() -> None:
    """Only clones whose stamp is not as it was are read."""
    for clone in clones.listed():
        if not clone.git_folder or clone.is_replaced or stamp_of(clone.git_folder) == clone.stamp:
            continue
        with ledger.writing():
            ledger.rows("UPDATE clone SET stamp = '' WHERE id = ?", clone.id)
            for folder in (*_places_of(clone), *_renamed_beside(clone)):
                if checkout := checkout_at(folder):
                    observe(checkout)


def last_used_at(clone: Clone) -> float:
    return graph.value("SELECT max(ended_at) FROM session WHERE clone = ?", clone.id) or 0


def _is_still(clone: Clone, checkout: Checkout) -> bool:
    """Cloning a project again in its old folder changes nothing that matters."""
    if clone.origin and clone.origin == checkout.origin:
        return True
    if clone.born and checkout.born:
        return clone.born == checkout.born
    sql = "SELECT max(ended_at) FROM session WHERE checkout = ? AND repository = ?"
    was_there_before = 0 < checkout.born / 1e9 < (graph.value(sql, clone.root, clone.id) or 0)
    return was_there_before or not clone.origin


def _renamed_to(checkout: Checkout) -> Clone | None:
    """A copy is born at the same time as its original, but leaves that where it was."""
    moved = (e for e in clones.born_at(checkout.born) if birth_of(e.git_folder) != checkout.born)
    return next(moved, None)


def _places_of(clone: Clone) -> list[str]:
    if not os.path.isdir(clone.git_folder):
        return []
    there = [
        each
        for each in (clone.root, *clones.checkouts_of(clone.id))
        if os.path.lexists(f"{each}/.git")
    ]
    return there[:1]


def _renamed_beside(clone: Clone) -> list[str]:
    """Most renames stay in the same folder. Any other is noticed once ax is used there."""
    if clone.born and birth_of(clone.git_folder) != clone.born:
        with contextlib.suppress(OSError), os.scandir(os.path.dirname(clone.root)) as beside:
            return [each.path for each in beside if birth_of(f"{each.path}/.git") == clone.born]
    return []
