"""Work, friction and cost, day by day."""

import datetime

from msgspec import Struct

from ax_tui.history.queries.costs import Spend, spend_by
from ax_tui.history.queries.scope import Scope
from ax_tui.store.graph import periods


class Day(Struct, frozen=True):
    """`sessions` are those that a person started. `friction` counts failures, as a report does."""

    date: datetime.date
    sessions: int
    friction: int
    corrections: int
    dollars: float


def trend(scope: Scope, since: float, until: float) -> list[Day]:
    """Every local day from one moment to the other, quiet ones too."""
    within = scope.within._replace(since=since, until=until)
    counts = (
        periods.sessions_by_day(within),
        periods.failures_by_day(within),
        periods.corrections_by_day(within),
    )
    spent = spend_by(scope, since, until, "day")
    first, last = (datetime.date.fromtimestamp(at).toordinal() for at in (since, until))
    days = []
    for date in map(datetime.date.fromordinal, range(first, last + 1)):
        sessions, friction, corrections = (by_day.get(str(date), 0) for by_day in counts)
        dollars = spent.get(str(date), Spend()).dollars
        days.append(Day(date, sessions, friction, corrections, dollars))
    return days
