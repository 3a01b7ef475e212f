"""How often the mistake happened just before its fix was accepted."""

from collections.abc import Iterator

from ax_tui.core.findings import Draft, Form
from ax_tui.core.verdicts import Opportunity
from ax_tui.fixes.experiments.opportunities import (
    Measure,
    by_family,
    findings_of,
    is_telling,
    measure_of,
    occasions_of,
    opportunity_of,
)
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.history.session.timeline import timeline_of
from ax_tui.lessons.learning.audience import only_client
from ax_tui.store.graph import check_matches, families, sessions
from ax_tui.store.graph.occasions import Occasion
from ax_tui.store.ledger import experiments

# Short, because friction has an onset: older sessions may never have met the situation.
BASELINE_SIZE = 20


def baseline_of(
    lesson: str, draft: Draft, scope: list[str], before: float, form: Form
) -> list[Opportunity]:
    """The last opportunities, oldest first. It only reads, so it never waits for an ingest."""
    measure, skill = measure_of(draft, form), draft.name if form == "skill" else ""
    scoped, only = ScopedCheck.of(draft, scope), only_client(lesson, draft)
    if scoped and not check_matches.is_tracked(scoped.key):
        occasions = [
            *_from_timelines(scoped, before, only, measure),
            *findings_of(lesson, draft, scope),
        ]
    else:
        occasions = occasions_of(lesson, draft, scope, skill=skill)
    if only:
        theirs = sessions.ids_of_client(only)
        occasions = [occasion for occasion in occasions if occasion.session in theirs]
    grouped = by_family(occasion for occasion in occasions if occasion.at <= before)
    helped = _helped_earlier(lesson)
    opportunities = (
        opportunity_of(own, measure)
        for own in grouped.values()
        if is_telling(own, measure) and helped.isdisjoint(occasion.session for occasion in own)
    )
    return sorted(opportunities, key=lambda opportunity: opportunity.at)[-BASELINE_SIZE:]


def _helped_earlier(lesson: str) -> set[str]:
    """Sessions that had this fix before it was undone do not show life without it."""
    undone = [each for each in experiments.of_lesson(lesson) if each.closed_at is not None]
    return {
        opportunity.session
        for experiment in undone
        for opportunity in experiment.observed.opportunities
        if not opportunity.withheld
    }


def _from_timelines(
    scoped: ScopedCheck, before: float, only: str | None, measure: Measure
) -> Iterator[Occasion]:
    """For a scope in which the check has not yet been run."""
    candidates = scoped.candidates()
    wanted, visited, found = set(candidates), set(), 0
    for number in candidates:
        family = families.of_number(number)
        if family in visited:
            continue
        visited.add(family)
        seen = [
            Occasion(member.id, family, match.at, match.result)
            for member in families.members_of(family)
            if member.number in wanted and only in (None, member.client)
            for match in scoped.matches_in(timeline_of(member.number))
            if match.at <= before
        ]
        yield from seen
        found += is_telling(seen, measure)
        if found == BASELINE_SIZE:
            return
