"""Best first: the toll of the friction, and whether it is still happening."""

from ax_tui.core import clock
from ax_tui.core.findings import Backtest
from ax_tui.store.ledger.models import Lesson

HALF_LIFE_DAYS = 60
# Each session that has since done it right is evidence that the mistake has stopped.
HALF_LIFE_SESSIONS = 12


def score(lesson: Lesson, tested: Backtest, now: float) -> float:
    cost = lesson.toll.weight_for(lesson.witnesses, lesson.draft.rests_on_an_error)
    idle_days = max(0.0, now - lesson.last_at) / clock.DAY
    staleness = idle_days / HALF_LIFE_DAYS + tested.clean_since / HALF_LIFE_SESSIONS
    precision = 1 - tested.false_alarms / (tested.matched_calls + 1)
    return float(cost * precision * 0.5**staleness)
