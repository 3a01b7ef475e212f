"""What each accepted fix did in a period."""

from msgspec import Struct

from ax_tui.core.findings import Form
from ax_tui.core.publishing import shareable
from ax_tui.core.tolls import NO_TOLL, Toll
from ax_tui.core.verdicts import Opportunity, Verdict
from ax_tui.fixes.experiments.listing import ExperimentView, list_experiments
from ax_tui.fixes.experiments.opportunities import occasions_of
from ax_tui.fixes.experiments.statistics import Rate
from ax_tui.history.queries.scope import Scope
from ax_tui.store.graph import periods
from ax_tui.store.ledger import experiments, hook_reports


class FixResult(Struct, frozen=True):
    """`outcomes` are the period's sessions that had the fix and met its situation, oldest first.

    `without` is the baseline, or a trial's control arm. The `verdict` is today's, and rests on
    every session since the fix was accepted. `hints` counts sessions, and `stopped` calls.
    The `toll` is of the mistakes that were made in spite of it.
    """

    sig: str
    lesson: str
    title: str
    form: Form
    is_trial: bool
    accepted_at: float
    has_ended: bool
    outcomes: list[Opportunity]
    without: Rate
    verdict: Verdict | None
    is_locked: bool
    is_guarded: bool
    hints: int
    stopped: int
    toll: Toll = NO_TOLL

    @property
    def rate(self) -> Rate:
        return Rate.of(self.outcomes)

    @property
    def unread(self) -> int:
        """The sessions in which only a reader could see a breach, and none has looked."""
        return sum(outcome.is_unread and not outcome.mistake for outcome in self.outcomes)

    @property
    def was_met(self) -> bool:
        return bool(self.outcomes or self.hints or self.stopped)


def fix_results(scope: Scope) -> list[FixResult]:
    """The most often broken come first, and then the most often met."""
    found = [
        _result(view, scope)
        for view in list_experiments(repository=scope.repository)
        if view.accepted_at <= scope.until
    ]
    return sorted(
        (fix for fix in found if fix.was_met or not fix.has_ended),
        key=lambda fix: (-fix.rate.mistakes, fix.unread - len(fix.outcomes), -fix.hints, fix.sig),
    )


def _result(view: ExperimentView, scope: Scope) -> FixResult:
    after = view.groups["after"]
    met = _inside(scope, [(opportunity.session, opportunity.at) for opportunity in after])
    return FixResult(
        sig=view.sig,
        lesson=view.lesson,
        title=shareable(view.draft.title),
        form=view.form,
        is_trial=view.is_trial,
        accepted_at=view.accepted_at,
        has_ended=view.closed_at is not None and view.closed_at <= scope.until,
        outcomes=[each for each in after if (each.session, each.at) in met],
        without=view.without,
        verdict=view.verdict,
        is_locked=view.locked is not None and not view.is_due,
        is_guarded=view.observed.is_guarded,
        hints=len(_inside(scope, list(hook_reports.hints_of(view.id).items()))),
        stopped=len(_inside(scope, _stopped_calls(view))),
    )


def _stopped_calls(view: ExperimentView) -> list[tuple[str, float]]:
    if view.form != "hook":
        return []
    repositories = experiments.get(view.id).repositories
    return [
        (occasion.session, occasion.at)
        for occasion in occasions_of(view.lesson, view.draft, repositories)
        if occasion.result == "prevented"
        and view.accepted_at <= occasion.at <= (view.closed_at or occasion.at)
    ]


def _inside(scope: Scope, moments: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """Keep the sessions and times that are in scope. A user-wide fix is also met in other projects."""
    timely = [(session, at) for session, at in moments if scope.since <= at <= scope.until]
    elsewhere = periods.elsewhere(scope.within, (session for session, _ in timely))
    return [(session, at) for session, at in timely if session not in elsewhere]
