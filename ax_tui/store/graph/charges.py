"""The parts of each friction's toll, by the time at which they were spent."""

from typing import Any, Literal, NamedTuple

from msgspec.structs import astuple

from ax_tui.core.findings import Friction
from ax_tui.core.tolls import Toll
from ax_tui.store.database import graph
from ax_tui.store.graph.sessions import Within
from ax_tui.store.graph.usage import IN_PERIOD, LOCAL_DAY

Grouping = Literal["cause", "day", "event"]


class Charge(NamedTuple):
    """A friction's share of one model call, or of one intervention."""

    friction: Friction
    at: float
    toll: Toll


def replace(session: int, charges: list[Charge]) -> None:
    graph.rows("DELETE FROM charge WHERE session = ?", session)
    graph.run_many(
        "INSERT INTO charge VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((session, own.cause, own.event, at, *astuple(toll)) for own, at, toll in charges),
    )


def tolls_by(within: Within, by: Grouping) -> dict[Any, Toll]:
    sql = f"""SELECT {LOCAL_DAY if by == "day" else by}, total(dollars), sum(model_calls),
                     total(minutes), sum(interventions), sum(unpriced_tokens)
              FROM session JOIN charge AS own ON own.session = number
              WHERE {IN_PERIOD} GROUP BY 1 ORDER BY 1"""
    return {key: Toll(*figures) for key, *figures in graph.rows(sql, *within)}
