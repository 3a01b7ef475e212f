"""Put together the report of one period."""

import os

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core import clock, times, tolls
from ax_tui.core.errors import UsageError
from ax_tui.core.publishing import shareable
from ax_tui.core.tolls import Toll
from ax_tui.fixes.proposals.queue import list_proposals
from ax_tui.history.queries.costs import Spend, spend, spend_by, toll_by
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.report.awaiting import Awaiting, awaiting_in
from ax_tui.knowledge.report.fix_results import FixResult, fix_results
from ax_tui.knowledge.report.trends import Day, trend
from ax_tui.knowledge.report.troubles import Trouble, troubles_in
from ax_tui.store.graph import periods

USUAL_DAYS = 7


class Totals(Struct, frozen=True):
    """`orphans` are further sessions, of which only the sub-agents' transcripts are here."""

    sessions: int
    orphans: int
    friction: int
    corrections: int
    spend: Spend

    @property
    def has_work(self) -> bool:
        return bool(self.sessions or self.orphans)


class Report(Struct, frozen=True):
    """Its words hold no secret and no home folder. `before` is the period of the same length before it.

    The totals and their tolls count all friction. What a fix is about is told with that fix, and so is left out of
    `failures` and `corrections`. `proposals` has the sig of each lesson that is on offer, best first.
    `last_active` is when the last session before the period ended, if it had none itself.
    """

    project: str | None
    since: float
    until: float
    totals: Totals
    before: Totals
    days: list[Day]
    fixes: list[FixResult]
    failures: list[Trouble]
    corrections: list[Trouble]
    toll_of_failures: Toll
    toll_of_corrections: Toll
    by_model: dict[str, Spend]
    by_project: dict[str, Spend]
    proposals: dict[str, str]
    awaiting: Awaiting
    last_active: float | None


def report_on(scope: Scope) -> Report:
    """With no end, the period runs up to now. With no start, it is a week long."""
    scope = _bounded(scope)
    since, until = scope.since, scope.until
    earlier = replace(scope, since=2 * since - until, until=since)
    fixes, totals = fix_results(scope), _totals(scope)
    by_event = toll_by(scope, since, until, "event")
    failures = troubles_in(periods.failures(scope.within), by_event)
    corrections = troubles_in(periods.corrections(scope.within), by_event)
    # What was said in many sessions, or as a rule, matters more than what was dear once.
    corrections.sort(key=lambda trouble: (-trouble.sessions, not trouble.lesson))
    told = {fix.lesson: fix for fix in fixes if fix.rate.mistakes or fix.hints}
    offered = list_proposals(repository=scope.repository)
    ever = replace(scope, since=0).within
    return Report(
        project=_name(scope.path) if scope.path else None,
        since=since,
        until=until,
        totals=totals,
        before=_totals(earlier),
        days=trend(scope, since, until),
        fixes=[
            replace(fix, toll=_toll_in_spite_of(fix, failures + corrections))
            if told.get(fix.lesson) is fix
            else fix
            for fix in fixes
        ],
        failures=[trouble for trouble in failures if trouble.lesson not in told],
        corrections=[trouble for trouble in corrections if trouble.lesson not in told],
        toll_of_failures=tolls.total(trouble.toll for trouble in failures),
        toll_of_corrections=tolls.total(trouble.toll for trouble in corrections),
        by_model={
            shareable(model) or "unknown model": own
            for model, own in spend_by(scope, since, until, "model").items()
        },
        by_project={} if scope.path else _by_name(spend_by(scope, since, until, "project")),
        proposals={proposal.lesson: proposal.sig for proposal in offered},
        awaiting=awaiting_in(scope),
        last_active=None if totals.has_work else periods.last_activity(ever),
    )


def _bounded(scope: Scope) -> Scope:
    until = min(scope.until, clock.now())
    since = max(0, scope.since or round(until) - USUAL_DAYS * clock.DAY)
    if since > until:
        raise UsageError(
            f"The period would start at {times.local(since)} and end at {times.local(until)}. "
            "Give an earlier --since."
        )
    return replace(scope, since=since, until=until)


def _totals(scope: Scope) -> Totals:
    return Totals(
        sum(periods.sessions_by_day(scope.within).values()),
        periods.families_of_sub_agents(scope.within),
        sum(periods.failures_by_day(scope.within).values()),
        sum(periods.corrections_by_day(scope.within).values()),
        spend(scope),
    )


def _toll_in_spite_of(fix: FixResult, troubles: list[Trouble]) -> Toll:
    own = (trouble for trouble in troubles if trouble.lesson == fix.lesson)
    return tolls.total(
        toll for trouble in own for at, toll in trouble.incidents if at >= fix.accepted_at
    )


def _name(path: str) -> str:
    return shareable(os.path.basename(shareable(path)))


def _by_name(by_path: dict[str, Spend]) -> dict[str, Spend]:
    """Projects that share a name are known by their paths."""
    names = [_name(path) or "no repository" for path in by_path]
    named: dict[str, Spend] = {}
    for name, (path, own) in zip(names, by_path.items(), strict=True):
        label = name if names.count(name) == 1 else shareable(path)
        named[f"{label} ({len(named) + 1})" if label in named else label] = own
    return named
