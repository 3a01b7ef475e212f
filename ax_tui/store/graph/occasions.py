"""The sessions and turns in which an experiment's fix had the chance to matter."""

from typing import NamedTuple

from ax_tui.core.paths import Client
from ax_tui.store.database import array, graph
from ax_tui.store.graph.check_matches import Result

# For a query on `session`, with `Since.values` as its first parameters.
_IS_COUNTED = "(?1 = '[]' OR repository IN (SELECT value FROM json_each(?1))) AND started_at > ?2"


class Since(NamedTuple):
    """The sessions that began after `at` in these repositories or, with none, anywhere."""

    repositories: list[str]
    at: float

    @property
    def values(self) -> tuple[str, float]:
        return array(self.repositories), self.at


class Occasion(NamedTuple):
    session: str
    family: str
    at: float
    result: Result


class Member(NamedTuple):
    id: str
    family: str
    client: Client
    checkout: str | None
    role: str
    is_subagent: bool
    started_at: float
    tool_calls: int
    cwd: str
    version: str
    transcript: bytes | None
    repository: str


def of_check(check: int, since: Since) -> list[Occasion]:
    rows = graph.rows(
        f"""SELECT id, family, at, result FROM sighting JOIN session ON number = sighting.session
            WHERE {_IS_COUNTED} AND tracked = ?3""",
        *since.values,
        check,
    )
    return list(map(Occasion._make, rows))


def of_any_work(since: Since) -> list[Occasion]:
    """The start of each session that called a tool."""
    sql = f"SELECT id, family, started_at, 'right' FROM session WHERE {_IS_COUNTED} AND tool_calls"
    return list(map(Occasion._make, graph.rows(sql, *since.values)))


def of_skill(skill: str, since: Since) -> list[Occasion]:
    """Each use: through a tool for skills, by reading its file, or because a person named it."""
    rows = graph.rows(
        f"""SELECT id, family, at, 'right' FROM session JOIN event ON event.session = session.number
            WHERE {_IS_COUNTED} AND instr(text, ?3) AND (
                (tool = 'skill' AND text = ?3 AND outcome = 'ok')
                OR (tool IN ('shell', 'read') AND instr(text, '/' || ?3 || '/SKILL.md') AND outcome = 'ok')
                OR (kind = 'prompt' AND (instr(text || ' ', '/' || ?3 || ' ') = 1
                                         OR instr(text || ' ', '$' || ?3 || ' '))))""",
        *since.values,
        skill,
    )
    return list(map(Occasion._make, rows))


def members_of_new_families(since: Since, client: str) -> list[Member]:
    """Newest first. A family is new if none of it began earlier. An empty `client` stands for any."""
    rows = graph.rows(
        f"""SELECT id, family, client, checkout, role, parent NOT NULL, started_at, tool_calls,
                   cwd, version, (SELECT path FROM source_file WHERE id = own.file),
                   coalesce(repository, '')
            FROM session AS own WHERE {_IS_COUNTED} AND ?3 IN ('', client) AND NOT EXISTS (
                SELECT 1 FROM session WHERE family = own.family AND started_at <= ?2)
            ORDER BY started_at DESC""",
        *since.values,
        client,
    )
    return list(map(Member._make, rows))


def job_at(session: str, at: float) -> tuple[int, int]:
    """The calls and corrections from then until the person asked for something else."""
    took: tuple[int, int] = graph.rows(
        """WITH job AS (
               SELECT number AS own, coalesce((SELECT min(at) FROM friction WHERE session = number
                                        AND kind = 'request' AND at > ?2), ended_at + 1) AS until
               FROM session WHERE id = ?1)
           SELECT (SELECT count(*) FROM event JOIN job ON session = own
                   WHERE kind = 'call' AND at >= ?2 AND at < until),
                  (SELECT count(DISTINCT event) FROM friction JOIN job ON session = own
                   WHERE kind = 'correction' AND at > ?2 AND at < until)""",
        session,
        at,
    ).fetchone()
    return took


def stamp_of_sessions() -> tuple[float, ...]:
    """Totals that change whenever there may be something new to count."""
    totals: tuple[float, ...] = graph.rows(
        """SELECT count(*), total(turns), total(tool_calls + failed_calls), count(DISTINCT family),
                  count(DISTINCT repository), count(repository),
                  (SELECT count(*) FROM sighting), (SELECT count(*) FROM friction) FROM session"""
    ).fetchone()
    return totals
