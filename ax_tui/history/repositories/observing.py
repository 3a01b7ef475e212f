"""Keep the record of each clone true to the disk: folders are renamed and reused, and origins change."""

import contextlib
import math
import os

from ax_tui.core.places import birth_of
from ax_tui.history.repositories.checkouts import (
    Checkout,
    checkout_at,
    made_at,
    stamp_of,
    worktrees_of,
)
from ax_tui.history.repositories.renaming import follow_rename
from ax_tui.store.database import ledger
from ax_tui.store.graph import session_places
from ax_tui.store.ledger import clones, repositories
from ax_tui.store.ledger.models import Clone


def observe(checkout: Checkout) -> Clone:
    """The clone of a checkout that is on disk."""
    clone = clones.in_git_folder(checkout.common_folder)
    if clone and not _is_still(clone, checkout):
        clone.is_replaced, clone.stamp = True, ""
        clone.save()
        clone = None
    if clone is None and (clone := moved_to(checkout)):
        follow_rename(clone, clone.root, checkout.main)
    clone = clone or clones.add(checkout.main, checkout.origin, checkout.common_folder)
    now = {
        "root": checkout.main,
        "origin": checkout.origin,
        "earlier_origins": sorted({*clone.earlier_origins, clone.origin} - {checkout.origin, ""}),
        "git_folder": checkout.common_folder,
        "born": checkout.born,
        "stamp": stamp_of(checkout.common_folder),
        "inode": checkout.inode,
        "is_replaced": False,
        "is_in_doubt": False,
    }
    if any(getattr(clone, name) != value for name, value in now.items()):
        for name, value in now.items():
            setattr(clone, name, value)
        clone.save()
        _follow_moved_worktrees(clone)
    for path in {checkout.root, checkout.main}:
        clones.add_checkout(path, clone.id)
    return clone


def observe_what_has_changed() -> None:
    """Bring each clone's record up to date. Only clones whose stamp is not as it was are read."""
    for clone in clones.listed():
        if not clone.git_folder or clone.is_replaced or stamp_of(clone.git_folder) == clone.stamp:
            continue
        with ledger.writing():
            found = filter(None, map(checkout_at, (*_places_of(clone), *_renamed_beside(clone))))
            if clone.id not in [observe(checkout).id for checkout in found]:
                clones.mark_off_disk(clone.id)


def moved_to(checkout: Checkout) -> Clone | None:
    """The clone that this one is, under another path. A copy has its birth, but not its inode."""
    gone = (
        clone
        for clone in clones.born_at(checkout.born)
        if birth_of(clone.git_folder) != checkout.born
    )
    return next(
        (
            clone
            for clone in gone
            if clone.inode == checkout.inode or clone.origin == checkout.origin
        ),
        None,
    )


def _is_still(clone: Clone, checkout: Checkout) -> bool:
    if clone.born and checkout.born:
        return clone.born == checkout.born
    if clone.inode:  # Its git has no template, so there is no birth to go by.
        return clone.origin == checkout.origin != "" or (
            clone.inode == checkout.inode and bool(clone.stamp)
        )
    first_used_at = (
        session_places.first_used_at(clone.root, repositories.of_clone(clone)) or math.inf
    )
    if clone.is_in_doubt:
        return made_at(checkout.born) <= first_used_at
    return clone.origin in ("", checkout.origin) or 0 < made_at(checkout.born) < first_used_at


def _follow_moved_worktrees(clone: Clone) -> None:
    """Git keeps a moved worktree's own folder under its first name."""
    known = clones.checkouts_of(clone.id)
    gone = {os.path.basename(path): path for path in known if not os.path.exists(path)}
    for path, git_folder in worktrees_of(clone.git_folder).items():
        if path not in known and (old := gone.get(os.path.basename(git_folder))):
            follow_rename(clone, old, path)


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
            return [entry.path for entry in beside if birth_of(f"{entry.path}/.git") == clone.born]
    return []
