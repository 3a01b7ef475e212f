"""The part of the history that a question is about."""

import os

from msgspec import Struct

from ax_tui.core.errors import AxError
from ax_tui.core.paths import tilde
from ax_tui.core.places import Place, birth_of
from ax_tui.core.text import series
from ax_tui.store.graph import session_lists
from ax_tui.store.graph.sessions import Within
from ax_tui.store.ledger import clones, repositories

# A checkout in which no session has run yet.
UNKNOWN = ""


class Scope(Struct, frozen=True):
    """With no `repository`, it is everything. `checkout` is the one at hand, if it is on disk."""

    repository: str | None = None
    path: str | None = None
    checkout: str | None = None
    client: str = ""
    since: float = 0
    until: float = float("inf")

    @property
    def within(self) -> Within:
        return Within(self.repository, self.client, self.since, self.until)

    @property
    def label(self) -> str:
        return tilde(self.path) if self.path else "all projects"


def scope_at(folder: str) -> Scope:
    """The repository and checkout of a folder. It only reads, so it works inside a sandbox."""
    place = Place(folder)
    if not place.git_folder:
        return Scope()
    known = _repository_of(place)
    path = repositories.main_checkouts().get(known or "", place.root)
    return Scope(known or UNKNOWN, path, place.root)


def _repository_of(place: Place) -> str | None:
    born, clone = birth_of(place.common_folder), clones.in_git_folder(place.common_folder)
    if clone and clone.born in (0, born):
        return repositories.of_clone(clone)
    from ax_tui.history.repositories.checkouts import (
        checkout_at,
    )  # Slow to import, and seldom needed.
    from ax_tui.history.repositories.observing import moved_to

    if (checkout := checkout_at(place.root)) is None:
        return None
    unseen = [clone for clone in clones.at(place.root) if not (clone.git_folder or clone.origin)]
    others = map(repositories.of_clone, filter(None, [moved_to(checkout), *unseen]))
    return repositories.with_origin(checkout.origin) or next(others, None)


def scope_named(given: str) -> Scope:
    """By a folder, or by the name or the old path of a repository that may be gone."""
    folder = os.path.abspath(os.path.expanduser(given))
    if os.path.isdir(folder) and ("/" in given or given in (".", "..")):
        if (scope := scope_at(folder)).repository is None:
            raise AxError(f"{tilde(folder)} is not in a git checkout. Name one, or use --all.")
        return scope
    checkouts = repositories.main_checkouts()
    known = {each: checkouts[each] for each in repositories.current(checkouts)}
    exact = repositories.current(clone.id for clone in clones.at(folder))
    named = [
        each
        for each, path in known.items()
        if path.lower().endswith(f"/{given.strip('/').lower()}")
    ]
    found = [each for each in exact if known.get(each) == folder] or exact or named
    if len(found) > 1:
        paths = series([tilde(known[each]) for each in found])
        raise AxError(f"{given!r} could be {paths}. Give more of the path.")
    if not found:
        if os.path.isdir(folder):
            return scope_named(folder)
        names = [
            os.path.basename(checkouts.get(each, ""))
            for each in session_lists.busiest_repositories()
        ]
        hint = f"ax knows {series(names, 8)}." if names else "Run `ax ingest` first."
        raise AxError(f"No repository is called {given!r}. {hint}")
    path = known[found[0]]
    return Scope(found[0], path, path if os.path.lexists(f"{path}/.git") else None)


def known_scope_here() -> Scope:
    """The current repository if a session has worked in it, and otherwise everything."""
    try:
        scope = scope_at(os.getcwd())
    except FileNotFoundError:
        return Scope()
    return scope if scope.repository else Scope()
