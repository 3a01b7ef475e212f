"""Take sessions, turns and what was made from them out of the graph."""

from ax_tui.store.database import AMONG, array, graph
from ax_tui.store.graph import commits, events, queues, search

_BY_SESSION = """friction charge derived_retro sighting commit_call edited_file tool_use skill_use
    diagnostic lead chapter""".split()


def remove_sessions(numbers: list[int]) -> None:
    """Delete sessions. With their events and usage."""
    for table in ("event", "usage"):
        graph.rows(f"DELETE FROM {table} WHERE session {AMONG}", array(numbers))
    graph.rows(f"DELETE FROM session WHERE number {AMONG}", array(numbers))


def remove_turns(keys: list[int]) -> None:
    """A session that loses a message loses its title too, which may sum up what was said."""
    graph.rows(
        f"""UPDATE session SET title = '', hides_title = 1
            WHERE number IN (SELECT session FROM event WHERE kind != 'call' AND key {AMONG})""",
        array(keys),
    )
    events.delete("event", keys)


def remove_derived(numbers: list[int]) -> None:
    """Drop what was made from these sessions, and have their files read again from the start."""
    among = array(numbers)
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


def remove_repository(repository: str) -> None:
    """Its commits, its marks and its queued work."""
    commits.remove_all(repository)
    queues.clear_marks(f"* {repository}")
    search.replace(f"commits {repository}", [])
    queues.done("commits", [repository])
    queues.done("drift", [repository])
