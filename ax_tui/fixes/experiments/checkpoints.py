"""The looks at an experiment. Good news waits for a checkpoint, as each look is a chance for luck."""

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core.clock import DAY
from ax_tui.core.verdicts import Observed, Opportunity, Verdict
from ax_tui.fixes.experiments.judging import (
    acted_at_once,
    backfires_in,
    clean_run_before,
    has_relapsed,
    judge,
)
from ax_tui.fixes.experiments.statistics import Rate

CHECKPOINT_DAYS = (7, 30, 90)
DAYS_OF_SILENCE = 30
GOOD_NEWS = ("adopted", "partial")
BAD_NEWS = ("ignored", "regressed")


class Checkpoint(Struct, frozen=True):
    """One look, with counts that run from acceptance.

    `relapse` is the rate since the fix was adopted, if it is back up, and `backfires` how often
    following it has failed, if that is harm.
    """

    day: int
    at: float
    is_reached: bool
    without: Rate
    with_fix: Rate
    suggested: Verdict | None = None
    relapse: Rate | None = None
    backfires: Rate | None = None


class Evidence(Struct, frozen=True):
    baseline: list[Opportunity]
    observed: Observed
    accepted_at: float
    is_trial: bool

    def rates(self, until: float) -> tuple[Rate, Rate]:
        """Without the fix and with it. A session belongs to the time at which it started."""
        return self._rates_of(self._until(until))

    def checkpoints(self, now: float, locked_adopted_at: float | None = None) -> list[Checkpoint]:
        found: list[Checkpoint] = []
        for day in CHECKPOINT_DAYS:
            at = self.accepted_at + day * DAY
            if at > now:
                found.append(Checkpoint(day, at, False, *self.rates(now)))
            else:
                found.append(self._look(day, at, _adoptions(found, locked_adopted_at)))
        return found

    def standing(
        self, checkpoints: list[Checkpoint], now: float, locked_adopted_at: float | None = None
    ) -> Checkpoint | None:
        """The look that gives today's suggestion: bad news as of now, or else the last checkpoint.

        None before the first checkpoint, unless there is bad news.
        """
        last = next((point for point in reversed(checkpoints) if point.is_reached), None)
        day = int((now - self.accepted_at) // DAY)
        today = self._look(day, now, _adoptions(checkpoints, locked_adopted_at))
        then = last.suggested if last else None
        if today.relapse or today.backfires or today.suggested == then == "regressed":
            return today
        if today.suggested in BAD_NEWS and then not in GOOD_NEWS:
            return replace(today, suggested="ignored")
        return replace(today, suggested=None) if then in BAD_NEWS else last

    def _look(self, day: int, at: float, adoptions: list[float]) -> Checkpoint:
        relapse, backfires = self._relapse(adoptions, at), backfires_in(self._until(at))
        suggested = "regressed" if relapse or backfires else self._suggestion(day, at)
        return Checkpoint(day, at, True, *self.rates(at), suggested, relapse, backfires)

    def _suggestion(self, day: int, at: float) -> Verdict | None:
        busy_at, opportunities = self.observed.busy_at, self._until(at)
        if day >= DAYS_OF_SILENCE and busy_at and busy_at <= at and not opportunities:
            return "no_longer_needed"
        verdict = judge(*self._rates_of(opportunities), self.is_trial)
        return self._credit(opportunities) if verdict in GOOD_NEWS else verdict

    def _credit(self, opportunities: list[Opportunity]) -> Verdict | None:
        """How much of a clear drop the fix has earned."""
        witnessed = [opportunity for opportunity in opportunities if not opportunity.is_unread]
        without, with_fix = self._rates_of(witnessed)
        verdict = judge(without, with_fix, self.is_trial)
        if verdict not in GOOD_NEWS:
            return None
        if self.is_trial:
            return verdict
        if clean_run_before(self.baseline):
            return None
        return verdict if acted_at_once(without, witnessed) else "partial"

    def _relapse(self, adoptions: list[float], until: float) -> Rate | None:
        if self.is_trial:  # Its control arm already follows the rate over time.
            return None
        for adopted_at in adoptions:
            since = Rate.of(later for later in self._until(until) if later.at > adopted_at)
            if has_relapsed(*self.rates(adopted_at), since):
                return since
        return None

    def _until(self, at: float) -> list[Opportunity]:
        return [opportunity for opportunity in self.observed.opportunities if opportunity.at <= at]

    def _rates_of(self, opportunities: list[Opportunity]) -> tuple[Rate, Rate]:
        withheld = [opportunity for opportunity in opportunities if opportunity.withheld]
        treated = [opportunity for opportunity in opportunities if not opportunity.withheld]
        return Rate.of(withheld if self.is_trial else self.baseline), Rate.of(treated)


def _adoptions(checkpoints: list[Checkpoint], locked_at: float | None) -> list[float]:
    suggested = [point.at for point in checkpoints if point.suggested == "adopted"]
    return [*suggested, *([locked_at] if locked_at else [])]
