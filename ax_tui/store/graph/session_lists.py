"""List and count sessions, and the repositories and folders that they ran in."""

from collections.abc import Iterable, Iterator

from ax_tui.store.database import AMONG, array, graph, rows_of
from ax_tui.store.graph.sessions import IN_SCOPE, Session, Within

_NEWEST = "ORDER BY started_at DESC, id DESC"


def newest_ids(subagents: bool = False, limit: int = 0, repository: str | None = None) -> list[str]:
    """The ids of those that have turns, newest first. A `limit` of 0 is none."""
    sql = f"SELECT id {_listed_in(repository)} AND (?2 OR role = '') {_NEWEST} LIMIT ?3"
    return graph.column(sql, repository, subagents, limit or -1)


def newest_within(within: Within, subagents: bool, limit: int) -> list[str]:
    sql = f"SELECT id FROM session WHERE {IN_SCOPE} AND turns > 0 AND (?5 OR role = '') {_NEWEST} LIMIT ?6"
    return graph.column(sql, *within, subagents, limit or -1)


def every_id() -> list[str]:
    return graph.column("SELECT id FROM session")


def descriptions(repository: str | None, with_retros: bool) -> Iterator[tuple[str, str]]:
    """Each id, newest first, with the text that a filter looks through."""
    derived = "coalesce((SELECT retro FROM derived_retro WHERE session = number), '')"
    retro = derived if with_retros else "''"
    text = f"title || ' ' || opening || ' ' || cwd || ' ' || client || ' ' || id || ' ' || {retro}"
    return graph.rows(f"SELECT id, {text} {_listed_in(repository)} {_NEWEST}", repository)


def _listed_in(repository: str | None) -> str:
    """SQLite would use no index for one condition that served both cases."""
    own = "repository = ?1" if repository is not None else "?1 IS NULL"
    return f"FROM session WHERE turns > 0 AND {own}"


def parents(among: list[str] | None) -> Iterator[tuple[str, str]]:
    """The id of each sub-agent, newest first, with its parent's."""
    wanted = "? NOT NULL" if among is None else f"id {AMONG}"
    sql = f"SELECT id, parent FROM session WHERE parent NOT NULL AND {wanted} {_NEWEST}"
    return graph.rows(sql, array(among or ()))


def not_started_by_a_person() -> set[str]:
    return set(graph.column("SELECT id FROM session WHERE role != ''"))


def started_by_a_person(within: Within, folder: str, limit: int) -> list[str]:
    """Their ids, newest first. A `folder` keeps it to those that began in or below it."""
    return graph.column(
        f"""SELECT id FROM session WHERE {IN_SCOPE} AND turns > 0 AND role = ''
              AND (?5 = '' OR instr(cwd || '/', ?5 || '/') = 1)
            ORDER BY started_at DESC, id DESC LIMIT ?6""",
        *(*within, folder.rstrip("/"), limit or -1),
    )


def near_in_time(
    repository: str, at: float, seconds: float, files: list[str], without: Iterable[str], limit: int
) -> dict[str, int]:
    """How many of `files` each session around `at` edited. Earlier ones lead, then those with most."""
    rows = graph.rows(
        """SELECT id, (SELECT count(*) FROM edited_file WHERE session = number
                       AND path IN (SELECT value FROM json_each(?4))) AS shared
           FROM session WHERE repository = ?1 AND ended_at >= ?2 - ?3 AND started_at <= ?2 + ?3
             AND turns > 0 AND (role = '' OR shared) AND id NOT IN (SELECT value FROM json_each(?5))
           ORDER BY started_at > ?2, shared DESC, max(0, started_at - ?2, ?2 - ended_at) LIMIT ?6""",
        *(repository, at, seconds, array(files), array(without), limit),
    )
    return dict(rows)


def total(repository: str | None = None) -> int:
    """How many a person started."""
    found: int = graph.value(f"SELECT count(*) {_listed_in(repository)} AND role = ''", repository)
    return found


def totals_by_repository() -> dict[str, int]:
    """How many a person started in each repository, the one that was used last first."""
    sql = """SELECT repository, count(*) FROM session WHERE repository NOT NULL AND turns > 0 AND role = ''
             GROUP BY repository ORDER BY max(ended_at) DESC"""
    return dict(graph.rows(sql))


def busiest_repositories() -> list[str]:
    sql = (
        "SELECT repository FROM session WHERE repository NOT NULL GROUP BY 1 ORDER BY count(*) DESC"
    )
    return graph.column(sql)


def first_starts() -> dict[str, float]:
    """When each repository's first session began."""
    sql = "SELECT repository, min(started_at) FROM session WHERE repository NOT NULL AND turns GROUP BY 1"
    return dict(graph.rows(sql))


def repositories_in(within: Within) -> list[str]:
    sql = f"SELECT DISTINCT repository FROM session WHERE {IN_SCOPE} AND repository NOT NULL"
    return graph.column(sql, *within)


def latest_with_calls(within: Within, limit: int) -> list[Session]:
    condition = f"{IN_SCOPE} AND tool_calls ORDER BY started_at DESC LIMIT ?5"
    return rows_of(Session, condition, *within, limit)


def recent_since(repository: str | None, sessions: int) -> float:
    """When the oldest of a repository's last few sessions ended, or 0."""
    sql = """SELECT min(ended_at) FROM (SELECT ended_at FROM session WHERE repository = ? AND role = ''
                                        ORDER BY ended_at DESC LIMIT ?)"""
    return graph.value(sql, repository, sessions) or 0
