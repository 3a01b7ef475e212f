"""The folder, clone, checkout and repository of each session."""

from collections.abc import Iterable

from ax_tui.store.database import AMONG, array, graph
from ax_tui.store.graph import queues


def unplaced(numbers: list[int]) -> list[tuple[int, str, str, str, float]]:
    """The number, folder, branch, remote and start of each that has no clone, outer folders first."""
    return graph.rows(
        f"""SELECT number, cwd, branch, remote, started_at FROM session
            WHERE number {AMONG} AND clone IS NULL AND cwd != '' ORDER BY length(cwd)""",
        array(numbers),
    ).fetchall()


def save(places: Iterable[tuple[str | None, str | None, int]]) -> None:
    """Give each clone and checkout to the session with that number.

    One that an earlier release placed, and that cannot be placed now, stays where it was.
    """
    sql = """UPDATE session SET clone = coalesce(?, repository), checkout = coalesce(?, checkout)
             WHERE number = ?"""
    graph.run_many(sql, places)


def adopt_strays(clone: str | None, checkout: str) -> None:
    """Place the sessions in a checkout that have no clone and are not queued for one."""
    graph.rows(
        """UPDATE session SET clone = ?, checkout = ? WHERE clone IS NULL AND instr(cwd || '/', ?) = 1
           AND number NOT IN (SELECT item FROM pending WHERE stage = 'places')""",
        *(clone, checkout, checkout + "/"),
    )


def clear() -> None:
    sql = "UPDATE session SET clone = NULL, repository = NULL WHERE repository NOT NULL OR clone NOT NULL"
    graph.rows(sql)


def groups() -> list[tuple[str, str | None]]:
    """Each pair of a clone and a repository that some session has."""
    return graph.rows(
        "SELECT DISTINCT clone, repository FROM session WHERE clone NOT NULL"
    ).fetchall()


def in_group(clone: str, repository: str | None) -> list[int]:
    return graph.column(
        "SELECT number FROM session WHERE clone = ? AND repository IS ?", clone, repository
    )


def move(numbers: list[int], repository: str) -> None:
    """Put sessions in another repository, and queue what that changes."""
    graph.rows(
        f"UPDATE session SET repository = ? WHERE number {AMONG}", repository, array(numbers)
    )
    queues.session_moved(numbers)


def last_used_at(clone: str) -> float:
    """When its last session ended, or 0."""
    return graph.value("SELECT max(ended_at) FROM session WHERE clone = ?", clone) or 0


def first_used_at(checkout: str, repository: str) -> float | None:
    sql = "SELECT min(ended_at) FROM session WHERE checkout = ? AND repository = ?"
    at: float | None = graph.value(sql, checkout, repository)
    return at


def repositories_of(numbers: Iterable[int]) -> list[str]:
    sql = f"SELECT DISTINCT repository FROM session WHERE number {AMONG} AND repository NOT NULL"
    return graph.column(sql, array(numbers))


def ids_in_repository(repository: str) -> list[str]:
    return graph.column("SELECT id FROM session WHERE repository = ?", repository)


def folders() -> list[str]:
    """Each folder in which a session began."""
    return graph.column("SELECT DISTINCT cwd FROM session")


def ids_in_folders(folders: Iterable[str]) -> list[str]:
    return graph.column(f"SELECT id FROM session WHERE cwd {AMONG}", array(folders))


def folders_of_others(ids: Iterable[str]) -> list[tuple[int, str, str]]:
    """The number, id and folder of every session but these."""
    sql = f"SELECT number, id, cwd FROM session WHERE id NOT {AMONG}"
    return graph.rows(sql, array(ids)).fetchall()


def recent_subfolders(checkout: str | None, client: str, limit: int) -> list[str]:
    """Those in which a client's sessions have begun, the latest first."""
    return graph.column(
        """SELECT cwd FROM session WHERE checkout = ?1 AND cwd != ?1 AND client = ?2 AND parent IS NULL
           GROUP BY cwd ORDER BY max(started_at) DESC LIMIT ?3""",
        *(checkout, client, limit),
    )


def clients_in(repositories: list[str], checkout: str) -> list[str]:
    """Those that have sessions in one of these repositories, or in this checkout."""
    sql = f"SELECT DISTINCT client FROM session WHERE repository {AMONG} OR checkout = ?"
    return graph.column(sql, array(repositories), checkout)
