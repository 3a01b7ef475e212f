"""Remove sessions and repositories from the graph, and queue what was derived from them."""

from ax_tui.lessons.friction import phrases
from ax_tui.store.database import graph
from ax_tui.store.graph import (
    check_matches,
    commits,
    events,
    frictions,
    queues,
    removal,
    session_places,
    sessions,
)
from ax_tui.store.ledger.tombstones import Covers


def remove_from_graph(covers: Covers) -> None:
    """A visitor is a session that began elsewhere, and loses only some turns."""
    with graph.writing():
        numbers = sessions.numbers_of(covers.sessions)
        visitors = list({owner for _, owner in events.owners("event", covers.turns)} - {*numbers})
        _queue_what_follows([*numbers, *visitors])
        _remove_what_was_derived([*numbers, *visitors])
        removal.remove_sessions(numbers)
        removal.remove_turns(covers.turns)
        events.tally(visitors)
        queues.session_changed(visitors)
        for repository in covers.repositories:
            removal.remove_repository(repository)


def derive_again(numbers: list[int]) -> None:
    """Drop all that was made from these sessions' turns, and queue the making of it."""
    unplaced = set(queues.waiting("places")).intersection(numbers)
    _queue_what_follows(numbers)
    _remove_what_was_derived(numbers)
    queues.add("places", unplaced)
    queues.session_changed(numbers)


def _queue_what_follows(numbers: list[int]) -> None:
    queues.add("backtests", check_matches.checks_matched_in(numbers))
    for repository in session_places.repositories_of(numbers):
        commits.remove_reported(repository)
        queues.add("commits", [repository])


def _remove_what_was_derived(numbers: list[int]) -> None:
    causes = frictions.causes_in(numbers)
    removal.remove_derived(numbers)
    for cause in filter(None, causes):
        phrases.keep_only(cause, [])
        queues.add("lessons", [cause])
