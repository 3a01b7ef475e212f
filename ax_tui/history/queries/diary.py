"""The diary's entries about a part of the history."""

from ax_tui.history.queries.scope import Scope
from ax_tui.store.graph import sessions
from ax_tui.store.ledger import clones, entries, lessons, repositories
from ax_tui.store.ledger.entries import Entry


def entries_in(scope: Scope, kind: str | None, tag: str | None, limit: int) -> list[Entry]:
    """Newest first."""
    found = entries.filtered(kind, tag, limit if scope == Scope() else 0)[::-1]
    found = [entry for entry in found if entry.at >= scope.since]
    if scope.repository is not None:
        found = [entry for entry in found if _is_about(entry, scope)]
    return found[: limit or None]


def _is_about(entry: Entry, scope: Scope) -> bool:
    """By the place that it names, its session or its lesson, or else by what it came from."""
    if place := entry.body.get("repository"):
        ids = [str(place), *(clone.id for clone in clones.at(str(place)))]  # An id, or a checkout.
        return place == scope.path or scope.repository in repositories.current(ids)
    if entry.session and (session := sessions.with_id(entry.session)):
        return session.repository == scope.repository
    if lesson := lessons.find(str(entry.body.get("lesson"))):
        return scope.repository in repositories.current(lesson.repositories)
    sources = (
        source for other in entry.related("derived_from") for source in entries.with_id(other)
    )
    return any(_is_about(source, scope) for source in sources)
