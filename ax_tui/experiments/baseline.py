"""How often the mistake happened just before its fix was accepted."""

from ax_tui.core.findings import Outing
from ax_tui.friction.timeline import timeline_of
from ax_tui.proposals.tracking import Tracked
from ax_tui.store.graph import Session, sessions_where

# Short, because friction has an onset: older sessions may never have met the situation.
BASELINE_SIZE = 20


def freeze_baseline(tracked: Tracked, before: float) -> list[Outing]:
    """The last opportunities, oldest first. It only reads, so it never waits for an ingest."""
    candidates = tracked.candidates()
    wanted, visited = set(candidates), set()
    outings: list[Outing] = []
    for number in candidates:
        family = Session.get_by_id(number).family
        if family in visited:
            continue
        visited.add(family)
        seen = [
            (member.id, sighting)
            for member in sessions_where("family = ?", family)
            if member.number in wanted
            for sighting in tracked.sightings(timeline_of(member.number))
            if sighting.at <= before
        ]
        if seen:
            mistakes = [pair for pair in seen if pair[1].result == "mistake"]
            session, sighting = (mistakes or seen)[0]
            outings.append(Outing(session, sighting.at, bool(mistakes)))
        if len(outings) == BASELINE_SIZE:
            break
    return sorted(outings, key=lambda outing: outing.at)
