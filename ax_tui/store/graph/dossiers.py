"""What a dossier may show of the history, and what an answer to it may cite."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ax_tui.core.tolls import Toll
from ax_tui.store.database import AMONG, array, graph
from ax_tui.store.graph.frictions import HAS_READ_NO_DOSSIER

# For queries on `session`, with a `Shown` as their first parameters.
_MAY_BE_SHOWN = f"""?2 IN ('', client) AND {HAS_READ_NO_DOSSIER}
    AND family IS NOT (SELECT family FROM session WHERE id = ?3)"""
_IS_SHOWN = f"repository IS ?1 AND {_MAY_BE_SHOWN}"
_FRICTION = """SELECT cause, friction.rowid, family, event, at, kind, calls, tokens, coalesce(repository, ''),
                      json_extract(finding, '$.toll'), is_pooled
               FROM session JOIN friction ON friction.session = number"""


class Shown(NamedTuple):
    """The witnesses in a repository or, with None, in no repository.

    An empty `client` stands for any. The family of the session `reader` is left out.
    """

    repository: str | None
    client: str
    reader: str


class FrictionRow(NamedTuple):
    number: int
    family: str
    event: int
    at: float
    kind: str
    calls: int
    tokens: int
    repository: str
    stored_toll: str | None

    @property
    def toll(self) -> Toll:
        return msgspec.json.decode(self.stored_toll or "{}", type=Toll)


class Citable(NamedTuple):
    number: int
    id: str
    family: str
    repository: str
    role: str
    is_a_witness: bool


def active_repositories(only: str | None) -> list[str | None]:
    """The most recently active first. None stands for the sessions that are in no repository."""
    sql = """SELECT repository FROM session WHERE turns > 1 AND (?1 IS NULL OR repository = ?1)
             GROUP BY repository ORDER BY max(ended_at) DESC"""
    return graph.column(sql, only)


def session_ids(shown: Shown, limit: int = 0) -> list[str]:
    """The last to end comes first."""
    sql = f"SELECT id FROM session WHERE {_IS_SHOWN} ORDER BY ended_at DESC LIMIT ?4"
    return graph.column(sql, *shown, limit or -1)


def families_by_client(shown: Shown, since: float) -> dict[str, int]:
    sql = f"""SELECT client, count(DISTINCT family) FROM session
              WHERE {_IS_SHOWN} AND turns > 1 AND ended_at > ?4 GROUP BY client ORDER BY 2 DESC"""
    return dict(graph.rows(sql, *shown, since))


def count_started_by_a_person(shown: Shown, since: float) -> int:
    sql = f"""SELECT count(DISTINCT family) FROM session
              WHERE {_IS_SHOWN} AND turns > 1 AND ended_at > ?4 AND role = ''"""
    total: int = graph.value(sql, *shown, since)
    return total


def sessions_elsewhere(shown: Shown) -> dict[str, str]:
    """The client of each session in another repository that a pooled error lets the dossier quote."""
    pooled = "FROM session JOIN friction ON friction.session = number WHERE is_pooled"
    sql = f"""SELECT DISTINCT session.id, client {pooled} AND repository IS NOT ?1 AND {_MAY_BE_SHOWN}
              AND cause IN (SELECT cause {pooled} AND {_IS_SHOWN})"""
    return dict(graph.rows(sql, *shown))


def period(shown: Shown) -> tuple[float, float]:
    """The first start and the last end."""
    sql = f"SELECT min(started_at), max(ended_at) FROM session WHERE {_IS_SHOWN} AND turns > 1"
    first, last = graph.rows(sql, *shown).fetchone()
    return first, last


def skills_used(shown: Shown) -> dict[str, int]:
    """How many families used each, the most first."""
    rows = graph.rows(
        f"""SELECT name, count(DISTINCT family) FROM session JOIN skill_use ON session = number
            WHERE {_IS_SHOWN} GROUP BY name ORDER BY 2 DESC, name""",
        *shown,
    )
    return dict(rows)


def usual_commands(shown: Shown) -> list[tuple[str, int, int]]:
    """Each command that worked in several families, how many those are, and its latest session."""
    rows = graph.rows(
        f"""SELECT name, count(DISTINCT family), number, max(ended_at)
           FROM session JOIN tool_use ON session = number
           WHERE {_IS_SHOWN} AND kind != 'tool' AND worked
           GROUP BY name HAVING count(DISTINCT family) > 1 ORDER BY 2 DESC, name LIMIT 40""",
        *shown,
    )
    return [(name, families, latest) for name, families, latest, _ in rows]


def prompts(shown: Shown, kind: str, limit: int) -> Iterator[tuple[int, str, str, float, str, str]]:
    """The newest with one kind of friction: key, cause, family, time, text and the session's opening."""
    return graph.rows(
        f"""SELECT key, cause, family, said.at, substr(text, 1, 2000), opening
            FROM (SELECT event, cause, family, at, opening FROM session JOIN friction ON session = number
                  WHERE {_IS_SHOWN} AND kind = ?4 ORDER BY at DESC LIMIT ?5) AS said
            JOIN event ON key = said.event WHERE event.kind = 'prompt' ORDER BY said.at DESC""",
        *(*shown, kind, limit),
    )


def friction_by_cause(shown: Shown, everywhere: bool = False) -> dict[str, list[FrictionRow]]:
    """What may be about the machine is counted in every repository, if it was met in this one.

    With `everywhere`, no repository stands for all of them.
    """
    where = (
        f"?1 IS NULL AND {_MAY_BE_SHOWN}" if everywhere and shown.repository is None else _IS_SHOWN
    )
    sql = f"{_FRICTION} WHERE {where} AND cause != '' AND kind NOT IN ('', 'unverified')"
    here = graph.rows(sql, *shown).fetchall()
    own, pooled = (row for row in here if not row[-1]), {row[0] for row in here if row[-1]}
    shared = graph.rows(
        f"{_FRICTION} WHERE cause {AMONG} AND {_MAY_BE_SHOWN} AND is_pooled",
        *(array(pooled), shown.client, shown.reader),
    )
    by_cause: dict[str, list[FrictionRow]] = {}
    for cause, *row, _ in (*own, *shared):
        by_cause.setdefault(cause, []).append(FrictionRow._make(row))
    return by_cause


def citable(prefix: str, reader: str) -> list[Citable]:
    """The first few sessions whose ids begin with it. The reader's own family is no witness."""
    rows = graph.rows(
        f"""SELECT number, id, family, coalesce(repository, ''), role,
                   {HAS_READ_NO_DOSSIER} AND family IS NOT (SELECT family FROM session WHERE id = ?2)
            FROM session WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT 20""",
        *(prefix, reader),
    )
    return list(map(Citable._make, rows))
