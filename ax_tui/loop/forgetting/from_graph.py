"""Remove sessions and repositories from the graph, and queue what was derived from them."""

from ax_tui.lessons.friction import phrases
from ax_tui.store import events, queues, search
from ax_tui.store.database import AMONG, array, graph
from ax_tui.store.tombstones import Covers

_BY_SESSION = (
    "friction derived_retro sighting commit_call edited_file tool_use skill_use diagnostic"
).split()


def remove_from_graph(covers: Covers) -> None:
    """A visitor is a session that began elsewhere, and loses only some turns."""
    with graph.writing():
        numbers = graph.column(
            f"SELECT number FROM session WHERE id {AMONG}", array(covers.sessions)
        )
        visitors = list({owner for _, owner in events.owners("event", covers.turns)} - {*numbers})
        _queue_what_follows(array([*numbers, *visitors]))
        _remove_what_was_derived([*numbers, *visitors])
        for table in ("event", "usage"):
            graph.rows(f"DELETE FROM {table} WHERE session {AMONG}", array(numbers))
        graph.rows(f"DELETE FROM session WHERE number {AMONG}", array(numbers))
        graph.rows(  # A title may sum up what was said.
            f"""UPDATE session SET title = '', hides_title = 1
                WHERE number IN (SELECT session FROM event WHERE kind != 'call' AND key {AMONG})""",
            array(covers.turns),
        )
        events.delete("event", covers.turns)
        events.tally(visitors)
        queues.session_changed(visitors)
        for repository in covers.repositories:
            _remove_repository(repository)


def derive_again(numbers: list[int]) -> None:
    """Drop all that was made from these sessions' turns, and queue the making of it."""
    unplaced = set(queues.waiting("places")).intersection(numbers)
    _queue_what_follows(array(numbers))
    _remove_what_was_derived(numbers)
    queues.add("places", unplaced)
    queues.session_changed(numbers)


def _queue_what_follows(numbers: str) -> None:
    sql = f"SELECT DISTINCT tracked FROM sighting WHERE session {AMONG}"
    queues.add("backtests", graph.column(sql, numbers))
    sql = f"SELECT DISTINCT repository FROM session WHERE number {AMONG} AND repository NOT NULL"
    for repository in graph.column(sql, numbers):
        graph.rows("DELETE FROM git_commit WHERE repository = ? AND state = 'reported'", repository)
        queues.add("commits", [repository])


def _remove_what_was_derived(numbers: list[int]) -> None:
    among = array(numbers)
    causes = graph.column(f"SELECT DISTINCT cause FROM friction WHERE session {AMONG}", among)
    # Read again from the start, such a file is found to be barred.
    for column, table in (("session", "event"), ("number", "session")):
        files = f"SELECT file FROM {table} WHERE {column} {AMONG}"
        graph.rows(f"DELETE FROM reader_state WHERE file IN ({files})", among)
        graph.rows(f"UPDATE source_file SET modified_ns = 0 WHERE id IN ({files})", among)
    for table in _BY_SESSION:
        graph.rows(f"DELETE FROM {table} WHERE session {AMONG}", among)
    graph.rows(f"DELETE FROM pending WHERE stage != 'backtests' AND item {AMONG}", among)
    for number in numbers:
        search.replace(number, [])
        search.replace(-number, [])
    for cause in filter(None, causes):
        phrases.keep_only(cause, [])
        queues.add("lessons", [cause])


def _remove_repository(repository: str) -> None:
    graph.rows("DELETE FROM git_commit WHERE repository = ?", repository)
    graph.rows("DELETE FROM mark WHERE name GLOB '* ' || ?", repository)
    search.replace(f"commits {repository}", [])
    queues.done("commits", [repository])
    queues.done("drift", [repository])
