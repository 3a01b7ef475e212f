"""Experiments as the front ends show them."""

from msgspec import Struct

from ax_tui.core import clock
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft, Form
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.text import has_words
from ax_tui.core.tolls import Toll
from ax_tui.core.verdicts import Observed, Opportunity, Verdict
from ax_tui.fixes.experiments.artifact import files_of
from ax_tui.fixes.experiments.checkpoints import BAD_NEWS, GOOD_NEWS, Checkpoint, Evidence
from ax_tui.fixes.experiments.judging import fair_comparison
from ax_tui.fixes.experiments.opportunities import Measure, measure_of
from ax_tui.fixes.experiments.statistics import Rate
from ax_tui.fixes.proposals.queue import find_proposal
from ax_tui.store.ledger import experiments, lessons, locked_verdicts, repositories
from ax_tui.store.ledger.models import Experiment


class Lock(Struct, frozen=True):
    verdict: Verdict
    suggested: Verdict | None
    at: float


class ExperimentView(Struct, frozen=True):
    """`without` and `with_fix` count up to now. `latest` is the look that gives the suggestion."""

    id: int
    sig: str
    lesson: str
    draft: Draft
    form: Form
    is_trial: bool
    checkout: str | None
    files: list[str]
    baseline: list[Opportunity]
    observed: Observed
    without: Rate
    with_fix: Rate
    saved: Toll
    saved_calls: int
    saved_tokens: int
    accepted_at: float
    closed_at: float | None
    ended_by: str | None
    checkpoints: list[Checkpoint]
    latest: Checkpoint | None
    locks: list[Lock]

    @property
    def measure(self) -> Measure:
        return measure_of(self.draft, self.form)

    @property
    def proof(self) -> str:
        return "randomised" if self.is_trial else "observed"

    @property
    def suggested(self) -> Verdict | None:
        return self.latest.suggested if self.latest else None

    @property
    def locked(self) -> Verdict | None:
        return self.locks[-1].verdict if self.locks else None

    @property
    def is_due(self) -> bool:
        """A checkpoint asks for attention only if there is something to decide."""
        if self.closed_at is not None or self.observed.is_guarded or self.latest is None:
            return False
        if not self.locks:
            return self.suggested is not None or self.checkpoints[-1].is_reached
        return self.suggested not in (None, self.locked, self.locks[-1].suggested)

    @property
    def verdict(self) -> Verdict | None:
        """A locked one stands until a later look says something new."""
        return self.suggested if self.is_due else self.locked or self.suggested

    @property
    def is_being_broken(self) -> bool:
        """Its verdict is bad, and no guard has taken over."""
        return self.verdict in BAD_NEWS and self.closed_at is None and not self.observed.is_guarded

    @property
    def does_harm(self) -> bool:
        return bool(self.latest and self.latest.backfires)

    @property
    def groups(self) -> dict[str, list[Opportunity]]:
        """The sessions behind every number."""
        return {
            "after": [
                opportunity
                for opportunity in self.observed.opportunities
                if not opportunity.withheld
            ],
            "control": [
                opportunity for opportunity in self.observed.opportunities if opportunity.withheld
            ],
            "baseline": self.baseline,
        }

    @property
    def prevented(self) -> int:
        return sum(opportunity.prevented for opportunity in self.observed.opportunities)

    @property
    def false_alarms(self) -> int:
        return sum(opportunity.false_alarm for opportunity in self.observed.opportunities)


def list_experiments(
    matching: str = "", repository: str | None = None, since: float = 0
) -> list[ExperimentView]:
    """Those due first, then those running, then those closed."""
    views = [
        view_of(experiment)
        for experiment in experiments.listed()
        if not experiment.draft.is_correction and experiment.accepted_at >= since
        if has_words(f"{experiment.draft.text} {experiment.form} {experiment.sig}", matching)
        if repository is None
        or not experiment.repositories
        or repository in repositories.current(experiment.repositories)
    ]
    return sorted(
        views,
        key=lambda experiment: (
            experiment.closed_at is not None,
            not experiment.is_due,
            -experiment.accepted_at,
            -experiment.id,
        ),
    )


def find_experiment(number: int) -> ExperimentView:
    return view_of(experiments.get(number))


def experiment_for(given: str) -> ExperimentView:
    """The latest experiment of the proposal with this sig, or prefix of one."""
    sig = find_proposal(given).sig
    found = experiments.latest_for(sig)
    if found is None:
        raise AxError(
            f"{short_id(sig)} has no experiment. {step('see_experiments')} those that there are."
        )
    return view_of(found)


def view_of(experiment: Experiment) -> ExperimentView:
    locks = [
        Lock(locked.verdict, locked.suggested, locked.at)
        for locked in locked_verdicts.of_experiment(experiment.id)
    ]
    is_trial, now = experiment.trial_seed is not None, experiment.closed_at or clock.now()
    evidence = Evidence(experiment.baseline, experiment.observed, experiment.accepted_at, is_trial)
    without, with_fix = evidence.rates(now)
    adopted_at = next((lock.at for lock in locks if lock.verdict == "adopted"), None)
    checkpoints = evidence.checkpoints(now, adopted_at)
    latest = evidence.standing(checkpoints, now, adopted_at)
    avoided = _mistakes_avoided(latest, without, with_fix, is_trial)
    lesson = lessons.get(experiment.lesson)
    share_of_cost = avoided / max(1, lesson.witnesses)
    stopped = sum(
        opportunity.prevented and not opportunity.mistake
        for opportunity in experiment.observed.opportunities
    )
    return ExperimentView(
        id=experiment.id,
        sig=experiment.sig,
        lesson=experiment.lesson,
        draft=experiment.draft,
        form=experiment.form,
        is_trial=is_trial,
        checkout=experiment.checkout,
        files=files_of(experiment),
        baseline=experiment.baseline,
        observed=experiment.observed,
        without=without,
        with_fix=with_fix,
        # A call that a guard stopped still took its model call.
        saved=lesson.toll.times(max(0, share_of_cost - stopped / max(1, lesson.toll.model_calls))),
        saved_calls=max(0, round(share_of_cost * lesson.wasted_calls) - stopped),
        saved_tokens=round(share_of_cost * lesson.wasted_tokens),
        accepted_at=experiment.accepted_at,
        closed_at=experiment.closed_at,
        ended_by=experiment.ended_by,
        checkpoints=checkpoints,
        latest=latest,
        locks=locks,
    )


def _mistakes_avoided(
    latest: Checkpoint | None, without: Rate, with_fix: Rate, is_trial: bool
) -> float:
    """Nothing is claimed until a checkpoint has shown a drop."""
    if latest is None or latest.suggested not in GOOD_NEWS:
        return 0
    fair = fair_comparison(without, is_trial)
    usual = fair.share if fair.mistakes else without.share
    return max(0.0, usual * with_fix.opportunities - with_fix.mistakes)
