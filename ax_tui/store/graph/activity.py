"""What each session did, in rows that add up across a whole history."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ax_tui.store.database import graph
from ax_tui.store.graph import queues
from ax_tui.store.graph.sessions import IN_SCOPE, Within

Table = Literal["commit_call", "edited_file", "tool_use", "skill_use", "diagnostic", "lead"]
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


def skill_uses(within: Within) -> Iterator[tuple[str, str, float, int, int, int]]:
    """Each use's skill, family, time and event, and the calls and failures after it, oldest first."""
    return graph.rows(
        f"""SELECT name, family, at, event, calls_after, failures_after FROM skill_use
            JOIN session ON number = session WHERE {IN_SCOPE} ORDER BY at""",
        *within,
    )


def edited_paths(within: Within, whole: str, ending: str) -> list[str]:
    """The edited files that have either path, that lie at `whole`, or whose paths end in `ending`."""
    sql = f"""SELECT DISTINCT path FROM edited_file JOIN session ON number = session WHERE {IN_SCOPE}
              AND (path IN (?5, ?6) OR substr(path, -length(?6) - 1) = '/' || ?6 OR checkout || '/' || path = ?5)"""
    return graph.column(sql, *within, whole, ending)


def edits_of(path: str, within: Within, limit: int) -> list[tuple[int, int]]:
    """Each session's last edit of a file, and how many it made, newest first."""
    return graph.rows(
        f"""SELECT event, edits FROM edited_file JOIN session ON number = session
            WHERE {IN_SCOPE} AND path = ?5 ORDER BY last_at DESC LIMIT ?6""",
        *(*within, path, limit or -1),
    ).fetchall()


def files_edited_beside(command: str, repository: str) -> Iterator[tuple[int, str]]:
    """Each session that ran a command, with each file that it edited."""
    return graph.rows(
        """SELECT number, path FROM session JOIN tool_use ON tool_use.session = number AND name = ?
           JOIN edited_file ON edited_file.session = number WHERE repository = ?""",
        *(command, repository),
    )


def refusals_of(command: str, repository: str) -> tuple[int, str]:
    """How many families have had a command refused since it last worked, and one of the errors."""
    families, error = graph.rows(
        """WITH own AS (SELECT * FROM session JOIN tool_use ON tool_use.session = number
                        WHERE repository = ? AND name = ?)
           SELECT count(DISTINCT family), error FROM own
           WHERE misused AND ended_at > (SELECT coalesce(max(ended_at), 0) FROM own WHERE worked)""",
        *(repository, command),
    ).fetchone()
    return families, error or ""
