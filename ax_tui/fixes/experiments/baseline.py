"""How often the mistake happened just before its fix was accepted."""

from collections.abc import Iterator

from ax_tui.core.findings import Draft
from ax_tui.core.verdicts import Outing
from ax_tui.fixes.experiments.opportunities import (
    Moment,
    by_family,
    findings_of,
    is_telling,
    moments_of,
    outing_of,
)
from ax_tui.fixes.proposals.check_runner import Tracked
from ax_tui.history.session.timeline import timeline_of
from ax_tui.lessons.learning.audience import only_client
from ax_tui.store.database import graph
from ax_tui.store.graph import Session, sessions_where
from ax_tui.store.ledger import Experiment

# Short, because friction has an onset: older sessions may never have met the situation.
BASELINE_SIZE = 20


def baseline_of(
    lesson: str, draft: Draft, scope: list[str], before: float, as_skill: bool
) -> list[Outing]:
    """The last opportunities, oldest first. It only reads, so it never waits for an ingest."""
    tracked, only = Tracked.of(draft, scope), only_client(lesson, draft)
    if tracked and not graph.value("SELECT 1 FROM tracked_check WHERE key = ?", tracked.key):
        moments = [*_from_timelines(tracked, before, only), *findings_of(lesson, draft, scope)]
    else:
        moments = moments_of(lesson, draft, scope, skill=draft.name if as_skill else "")
    if only:
        theirs = set(graph.column("SELECT id FROM session WHERE client = ?", only))
        moments = [each for each in moments if each.session in theirs]
    families = by_family(each for each in moments if each.at <= before)
    helped = _helped_earlier(lesson)
    outings = (
        outing_of(own)
        for own in families.values()
        if is_telling(own) and helped.isdisjoint(each.session for each in own)
    )
    return sorted(outings, key=lambda each: each.at)[-BASELINE_SIZE:]


def _helped_earlier(lesson: str) -> set[str]:
    """Sessions that had this fix before it was undone do not show life without it."""
    undone = Experiment.select().where(
        Experiment.lesson == lesson, Experiment.closed_at.is_null(False)
    )
    return {each.session for e in undone for each in e.observed.outings if not each.withheld}


def _from_timelines(tracked: Tracked, before: float, only: str | None) -> Iterator[Moment]:
    """For a scope in which the check has not yet been run."""
    candidates = tracked.candidates()
    wanted, visited, found = set(candidates), set(), 0
    for number in candidates:
        family = Session.get_by_id(number).family
        if family in visited:
            continue
        visited.add(family)
        seen = [
            Moment(member.id, family, sighting.at, sighting.result)
            for member in sessions_where("family = ?", family)
            if member.number in wanted and only in (None, member.client)
            for sighting in tracked.sightings(timeline_of(member.number))
            if sighting.at <= before
        ]
        yield from seen
        found += is_telling(seen)
        if found == BASELINE_SIZE:
            return
