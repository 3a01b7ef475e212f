"""The three looks at an experiment. Looking more often would raise the odds of a lucky verdict."""

from msgspec import Struct

from ax_tui.core.clock import DAY
from ax_tui.core.verdicts import Observed, Opportunity, Verdict
from ax_tui.fixes.experiments.judging import has_relapsed, judge
from ax_tui.fixes.experiments.statistics import Rate

CHECKPOINT_DAYS = (7, 30, 90)
DAYS_OF_SILENCE = 30


class Checkpoint(Struct, frozen=True):
    """Counts run from acceptance. `relapse` is the rate since the fix was adopted, if it is back up."""

    day: int
    at: float
    is_reached: bool
    without: Rate
    with_fix: Rate
    suggested: Verdict | None = None
    relapse: Rate | None = None


class Evidence(Struct, frozen=True):
    baseline: list[Opportunity]
    observed: Observed
    accepted_at: float
    is_trial: bool

    def rates(self, until: float) -> tuple[Rate, Rate]:
        """Without the fix and with it. A session belongs to the time at which it started."""
        opportunities = [
            opportunity for opportunity in self.observed.opportunities if opportunity.at <= until
        ]
        control = (
            [opportunity for opportunity in opportunities if opportunity.withheld]
            if self.is_trial
            else self.baseline
        )
        return Rate.of(control), Rate.of(
            opportunity for opportunity in opportunities if not opportunity.withheld
        )

    def checkpoints(self, now: float, locked_adopted_at: float | None = None) -> list[Checkpoint]:
        found: list[Checkpoint] = []
        for day in CHECKPOINT_DAYS:
            at = self.accepted_at + day * DAY
            if at > now:
                found.append(Checkpoint(day, at, False, *self.rates(now)))
                continue
            adoptions = [checkpoint.at for checkpoint in found if checkpoint.suggested == "adopted"]
            adoptions += [locked_adopted_at] if locked_adopted_at else []
            # Nothing else is judged after the last look, but a fix can still stop working.
            relapse = self._relapse(adoptions, now if day == CHECKPOINT_DAYS[-1] else at)
            suggested = "regressed" if relapse else self._suggestion(day, at)
            found.append(Checkpoint(day, at, True, *self.rates(at), suggested, relapse))
        return found

    def _suggestion(self, day: int, at: float) -> Verdict | None:
        busy_at = self.observed.busy_at
        came_up = any(opportunity.at <= at for opportunity in self.observed.opportunities)
        if day >= DAYS_OF_SILENCE and busy_at and busy_at <= at and not came_up:
            return "no_longer_needed"
        return judge(*self.rates(at), self.is_trial)

    def _relapse(self, adoptions: list[float], until: float) -> Rate | None:
        if self.is_trial:  # Its control arm already follows the rate over time.
            return None
        for adopted_at in adoptions:
            since = Rate.of(
                opportunity
                for opportunity in self.observed.opportunities
                if adopted_at < opportunity.at <= until
            )
            if has_relapsed(*self.rates(adopted_at), since):
                return since
        return None
