"""Remove sessions and repositories from the graph, and queue what was derived from them."""

from ax_tui.friction import phrases
from ax_tui.store import frictions, queues, search
from ax_tui.store.database import array, graph
from ax_tui.store.tombstones import Covers

_AMONG = "IN (SELECT value FROM json_each(?))"
_BY_SESSION = (
    "event usage friction derived_retro sighting commit_call edited_file tool_use skill_use diagnostic"
).split()


def remove_from_graph(covers: Covers) -> None:
    with graph.writing():
        numbers = graph.column(
            f"SELECT number FROM session WHERE id {_AMONG}", array(covers.sessions)
        )
        _queue_what_follows(array(numbers))
        _remove_sessions(numbers)
        for repository in covers.repositories:
            _remove_repository(repository)


def _queue_what_follows(numbers: str) -> None:
    sql = f"SELECT DISTINCT tracked FROM sighting WHERE session {_AMONG}"
    queues.add("backtests", graph.column(sql, numbers))
    sql = f"SELECT DISTINCT repository FROM session WHERE number {_AMONG} AND repository NOT NULL"
    for repository in graph.column(sql, numbers):
        graph.rows("DELETE FROM git_commit WHERE repository = ? AND state = 'reported'", repository)
        queues.add("commits", [repository])


def _remove_sessions(numbers: list[int]) -> None:
    among = array(numbers)
    causes = graph.column(f"SELECT DISTINCT cause FROM friction WHERE session {_AMONG}", among)
    # Read again from the start, such a file is found to be barred.
    for column, table in (("session", "event"), ("number", "session")):
        files = f"SELECT file FROM {table} WHERE {column} {_AMONG}"
        graph.rows(f"DELETE FROM reader_state WHERE file IN ({files})", among)
        graph.rows(f"UPDATE source_file SET modified_ns = 0 WHERE id IN ({files})", among)
    for table in _BY_SESSION:
        graph.rows(f"DELETE FROM {table} WHERE session {_AMONG}", among)
    graph.rows(f"DELETE FROM pending WHERE stage != 'backtests' AND item {_AMONG}", among)
    graph.rows(f"DELETE FROM session WHERE number {_AMONG}", among)
    for number in numbers:
        search.replace(number, [])
        search.replace(-number, [])
    for cause in filter(None, causes):
        said = [each.friction.phrase for each in frictions.of_cause(cause)]
        phrases.keep_only(cause, [each for each in said if each])
        queues.add("lessons", [cause])


def _remove_repository(repository: str) -> None:
    graph.rows("DELETE FROM git_commit WHERE repository = ?", repository)
    graph.rows("DELETE FROM mark WHERE name GLOB '* ' || ?", repository)
    search.replace(f"commits {repository}", [])
    queues.done("commits", [repository])
    queues.done("drift", [repository])
