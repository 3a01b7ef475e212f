"""What each session did, in rows that add up across a whole history."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ax_tui.store import queues
from ax_tui.store.database import graph

Table = Literal["commit_call", "edited_file", "tool_use", "skill_use", "diagnostic"]
Activity = dict[Table, Sequence[Sequence[object]]]
CHECK_KINDS = ("tests", "types", "lint", "format", "build", "check")
RECENT_SESSIONS = 100


class KnownCommand(NamedTuple):
    """`sessions` are those in which it ran properly, whether or not it found something wrong."""

    name: str
    kind: str
    sessions: int
    command: str
    folder: str
    last_at: float


def replace(session: int, repository: str | None, activity: Activity) -> None:
    """Save a session's rows, and queue its repository if its commits may have changed."""
    # None count where there are no commits yet, as when the session has only now been placed.
    settled = """SELECT count(*) FROM commit_call
                 WHERE session = ? AND EXISTS (SELECT 1 FROM git_commit WHERE repository = ?)"""
    if repository and len(activity["commit_call"]) != graph.value(settled, session, repository):
        queues.add("commits", [repository])
    for table, rows in activity.items():
        graph.rows(f"DELETE FROM {table} WHERE session = ?", session)
        if own := [(session, *row) for row in rows]:
            graph.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(own[0]))})", own)


def known_commands(repository: str) -> list[KnownCommand]:
    """Those that worked in recent sessions, and not refused since. The most used come first."""
    rows = graph.rows(
        """SELECT name, kind, family, worked, misused, example, folder, ended_at
           FROM (SELECT number, family, ended_at FROM session WHERE repository = ? AND tool_calls
                 ORDER BY ended_at DESC LIMIT ?)
           JOIN tool_use ON session = number
           WHERE kind != 'tool' AND (worked OR misused) ORDER BY ended_at DESC""",
        repository,
        RECENT_SESSIONS,
    )
    runs: dict[str, list[tuple[str, KnownCommand]]] = {}
    refused = set()
    for name, kind, family, worked, _, example, folder, at in rows:
        if not worked and name not in runs:
            refused.add(name)
        elif worked and name not in refused:
            own = KnownCommand(name, kind, 0, example, folder, at)
            runs.setdefault(name, []).append((family, own))
    return sorted(map(_typical, runs.values()), key=lambda known: (-known.sessions, known.name))


def _typical(runs: list[tuple[str, KnownCommand]]) -> KnownCommand:
    ways = [(each.command, each.folder) for _, each in runs]
    example, folder = max(ways, key=lambda way: (bool(way[0]), ways.count(way), -len(way[0])))
    families = {family for family, _ in runs}
    return runs[0][1]._replace(sessions=len(families), command=example, folder=folder)
