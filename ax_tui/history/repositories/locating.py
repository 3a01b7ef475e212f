"""Find the clone and the checkout that a session ran in, even after its folder has gone."""

import os
import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ax_tui.history.repositories.checkouts import (
    Checkout,
    checkout_at,
    has_branch,
    made_at,
    remote_alias,
)
from ax_tui.history.repositories.observing import observe
from ax_tui.history.repositories.workspaces import INNER_WORKTREE, is_home
from ax_tui.store.graph import session_places
from ax_tui.store.ledger import clones
from ax_tui.store.ledger.models import Clone

_SHARED_BRANCHES = ("", "HEAD", "main", "master", "develop", "dev", "trunk")


class Location(NamedTuple):
    """`candidates` are the clones that have been at the `checkout`, the latest last."""

    checkout: str | None = None
    candidates: tuple[Clone, ...] = ()


class Locator:
    """It remembers what it has seen, so use one for one pass."""

    def __init__(self) -> None:
        self._location_of = cache(self._locate)
        self._checkout_at = cache(checkout_at)
        self._last_used_at = cache(session_places.last_used_at)

    def place(self, cwd: str, branch: str, remote: str, at: float) -> tuple[str | None, str | None]:
        """The id of the clone, and the checkout. `remote` is the one that the session recorded."""
        cwd = cwd.replace("\\", "/").rstrip("/") or "/"
        found = self._location_of(cwd, "" if branch == "HEAD" else branch, remote_alias(remote))
        if not found.candidates:
            return None, None
        if branch not in _SHARED_BRANCHES and not (latest := found.candidates[-1]).has_own_branch:
            latest.has_own_branch = True
            latest.save(only=[Clone.has_own_branch])
        # A session that is read late may have run before the folder was reused.
        for clone, successor in pairwise(found.candidates):
            if at <= max(self._last_used_at(clone.id), made_at(successor.born)):
                return clone.id, found.checkout
        return found.candidates[-1].id, found.checkout

    def _locate(self, cwd: str, branch: str, origin: str) -> Location:
        is_there = os.path.isabs(cwd) and os.path.isdir(cwd)
        worktree = None if is_there else INNER_WORKTREE.match(cwd)
        main, checkout = (worktree["main"], worktree[0]) if worktree else (cwd, cwd)
        root, known = self._nearest(main, origin)
        if known:
            return Location(checkout if worktree else root, known)
        if not origin and not is_there and (sibling := self._sibling_with_branch(main, branch)):
            clone = observe(sibling)
            clones.add_checkout(main, clone.id)
            return Location(checkout, (clone,))
        if is_home(main) or not (origin or (not is_there and (branch or worktree))):
            return Location()
        unseen = (
            clone for clone in clones.at(main) if clone.origin == origin and not clone.git_folder
        )
        return Location(checkout, (next(unseen, None) or clones.add(main, origin),))

    def _nearest(self, start: str, origin: str) -> tuple[str, tuple[Clone, ...]]:
        """The checkout at or above a folder, on disk or known from before, if it can have this origin."""
        folder = start
        while folder == start or not is_home(folder):
            if os.path.isabs(folder) and os.path.isdir(folder):
                return self._live(folder, origin, is_own_folder=folder == start)
            if clones.at(folder):
                return folder, _seen_at(folder, origin)
            if is_home(folder):
                break
            folder = folder.rpartition("/")[0]
        return start, ()

    def _live(self, folder: str, origin: str, is_own_folder: bool) -> tuple[str, tuple[Clone, ...]]:
        checkout = self._checkout_at(folder)
        if checkout is None or (
            is_home(checkout.root) and not (is_own_folder and checkout.root == folder)
        ):
            return folder, ()
        clone = observe(checkout)
        earlier = [e for e in _seen_at(checkout.root, origin) if e.git_folder and e.id != clone.id]
        is_its_own = _may_have(clone, origin) or origin in checkout.remotes
        return checkout.root, (*earlier, *[clone] * is_its_own)

    def _sibling_with_branch(self, folder: str, branch: str) -> Checkout | None:
        """`../shop-fix` was a worktree of `shop` if `shop` has the branch that it was on."""
        parent, _, name = folder.rpartition("/")
        for separator in re.finditer(r"[-_.]", name) if branch not in _SHARED_BRANCHES else ():
            sibling = f"{parent}/{name[: separator.start()]}"
            checkout = self._checkout_at(sibling) if os.path.exists(f"{sibling}/.git") else None
            if checkout and has_branch(checkout, branch):
                return checkout
        return None


def _seen_at(path: str, origin: str) -> tuple[Clone, ...]:
    """Those seen on disk there that can have this origin or, failing them, those recorded with just it."""
    known = clones.at(path)
    seen = [clone for clone in known if clone.git_folder and _may_have(clone, origin)]
    unseen = [clone for clone in known if not clone.git_folder]
    # A checkout that was recorded for a clone elsewhere is a worktree of it.
    return tuple(
        seen
        or (
            clone
            for clone in unseen
            if clone.origin == origin or (clone.root != path and not origin)
        )
    )


def _may_have(clone: Clone, origin: str) -> bool:
    return origin in ("", clone.origin, *clone.earlier_origins)
