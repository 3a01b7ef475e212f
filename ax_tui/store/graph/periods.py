"""Sessions and friction between two moments. Friction counts when it happened, and once for each turn."""

from collections.abc import Iterable

import msgspec

from ax_tui.core.checks.builders import GUARD_MARK
from ax_tui.core.findings import Friction, Witnessed
from ax_tui.store.database import AMONG, array, graph
from ax_tui.store.graph.frictions import IS_NOT_THE_WORK
from ax_tui.store.graph.sessions import IN_SCOPE, Within

# CROSS JOIN has SQLite pick the sessions first, and not read all friction.
_FRICTION = f"FROM session CROSS JOIN friction ON friction.session = number WHERE {IN_SCOPE} AND at BETWEEN ?3 AND ?4"
# A call that one of ax's guards stopped is a fix at work.
_IS_A_FAILURE = f"""kind IN ('error', 'check') AND {IS_NOT_THE_WORK}
                    AND NOT (cause = '' AND instr(finding, '{GUARD_MARK}'))"""
_IS_A_CORRECTION = "kind = 'correction'"
_decode = msgspec.json.Decoder(Friction).decode


def sessions_by_day(within: Within) -> dict[str, int]:
    """Those that a person started, by local date. One that was already running counts on the first day."""
    sql = f"""SELECT date(max(started_at, ?3), 'unixepoch', 'localtime'), count(*) FROM session
              WHERE {IN_SCOPE} AND turns > 0 AND role = '' GROUP BY 1"""
    return dict(graph.rows(sql, *within))


def families_of_sub_agents(within: Within) -> int:
    """How many families have only sub-agents here, as when a parent's transcript is gone."""
    sql = f"""SELECT count(*) FROM (SELECT 1 FROM session WHERE {IN_SCOPE} AND turns > 0
                                    GROUP BY family HAVING min(role) != '')"""
    found: int = graph.value(sql, *within)
    return found


def failures_by_day(within: Within) -> dict[str, int]:
    return _by_day(_IS_A_FAILURE, within)


def corrections_by_day(within: Within) -> dict[str, int]:
    return _by_day(_IS_A_CORRECTION, within)


def _by_day(condition: str, within: Within) -> dict[str, int]:
    sql = f"""SELECT date(at, 'unixepoch', 'localtime'), count(DISTINCT event)
              {_FRICTION} AND {condition} GROUP BY 1"""
    return dict(graph.rows(sql, *within))


def failures(within: Within) -> list[Witnessed]:
    """Those that were not simply the work, newest first."""
    return _witnessed(_IS_A_FAILURE, within)


def corrections(within: Within) -> list[Witnessed]:
    """Newest first. A message that gives several rules is known by its first."""
    return _witnessed(_IS_A_CORRECTION, within)


def _witnessed(condition: str, within: Within) -> list[Witnessed]:
    sql = f"""SELECT min(friction.rowid), finding, id, family, coalesce(repository, '')
              {_FRICTION} AND {condition} GROUP BY event ORDER BY at DESC, event"""
    return [Witnessed(_decode(finding), *rest) for _, finding, *rest in graph.rows(sql, *within)]


def elsewhere(within: Within, ids: Iterable[str]) -> set[str]:
    """Those of the sessions that ran in another repository, or in another client."""
    sql = f"""SELECT id FROM session
              WHERE NOT ((?1 IS NULL OR repository IS ?1) AND ?2 IN ('', client)) AND id {AMONG}"""
    return set(graph.column(sql, within.repository, within.client, array(ids)))


def last_activity(within: Within) -> float | None:
    sql = f"SELECT max(ended_at) FROM session WHERE {IN_SCOPE} AND turns > 0"
    found: float | None = graph.value(sql, *within)
    return found
