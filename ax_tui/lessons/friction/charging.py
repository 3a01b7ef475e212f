"""Charge a session's model calls, minutes and interventions to its friction, each only once."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ax_tui.core import tolls
from ax_tui.core.events import Event
from ax_tui.core.findings import Friction
from ax_tui.core.tolls import Toll
from ax_tui.history.session.diagnosis import MISUSE
from ax_tui.history.session.timeline import LONGEST_CALL, Timeline
from ax_tui.lessons.friction.episodes import episode_of
from ax_tui.store.graph.charges import Charge
from ax_tui.store.graph.usage import Reply

# Where nothing slow was running, a longer silence means that the person was away.
LONGEST_PAUSE = 120


def charge(frictions: list[Friction], timeline: Timeline, replies: Sequence[Reply]) -> list[Charge]:
    """Set each friction's toll, and return its parts. `replies` are in order of time."""
    places = {event.key: index for index, event in enumerate(timeline.events)}
    spent = [(each, event) for each in frictions for event in episode_of(each, timeline, places)]
    if not spent:
        return []
    charges = [*_model_calls(spent, timeline, replies), *_interventions(spent)]
    for friction, _, toll in charges:
        friction.toll = tolls.total([friction.toll, toll])
    return charges


def _model_calls(
    spent: list[tuple[Friction, Event]], timeline: Timeline, replies: Sequence[Reply]
) -> Iterator[Charge]:
    times = [reply.at for reply in replies]

    def reply_time(event: Event) -> float:
        """A turn belongs to the first reply that was complete after it."""
        index = bisect_left(times, event.at)
        return times[index] if index < len(times) else event.at

    claims: dict[float, list[tuple[Friction, Event]]] = {}
    for friction, event in spent:
        if event.kind != "prompt":
            claims.setdefault(reply_time(event), []).append((friction, event))
    seconds = dict.fromkeys(claims, 0.0)
    for event, following in pairwise(timeline.events):
        if event.kind in ("call", "reply") and (at := reply_time(event)) in seconds:
            seconds[at] += _seconds_at_work(timeline, event, following)
    calls_made = Counter(map(reply_time, timeline.calls))
    for at, claim in claims.items():
        end = bisect_right(times, at)
        own = replies[bisect_left(times, at) : end]
        dollars = sum(_extra_dollars(reply, replies[end : end + 1]) for reply in own)
        unpriced = sum(reply.tokens for reply in own if reply.dollars is None)
        owners = _owners(claim)
        share = _part_wasted(claim, calls_made[at]) / len(owners)
        for place, owner in enumerate(owners):
            calls = 0 if place else len(own)
            minutes = seconds[at] / 60 * share
            yield Charge(owner, at, Toll(dollars * share, calls, minutes, 0, int(unpriced * share)))


def _extra_dollars(reply: Reply, following: Sequence[Reply]) -> float:
    """A call that refilled the cache counts as the next one does, which would else have had to."""
    half = (reply.tokens - reply.output) / 2
    warm = [each.dollars for each in following if reply.cache_read < half < each.cache_read]
    return min([reply.dollars or 0.0, *filter(None, warm)])


def _part_wasted(claim: list[tuple[Friction, Event]], calls_made: int) -> float:
    """A failure that was never tried again wasted only its part of the calls that were sent together."""
    if all(friction.failure and not friction.failure.recovered_by for friction, _ in claim):
        return len({event.key for _, event in claim}) / calls_made
    return 1.0


def _interventions(spent: list[tuple[Friction, Event]]) -> Iterator[Charge]:
    claims: dict[int, list[tuple[Friction, Event]]] = {}
    for friction, event in spent:
        if event.kind == "prompt" or (event.outcome == "rejected" and event.key == friction.event):
            claims.setdefault(event.key, []).append((friction, event))
    for claim in claims.values():
        yield Charge(_owners(claim)[0], claim[0][1].at, Toll(interventions=1))


def _owners(claim: list[tuple[Friction, Event]]) -> list[Friction]:
    """Friction that began at a turn has a better claim to it than friction that only passed through."""
    began = [friction for friction, event in claim if friction.event == event.key]
    return list({id(each): each for each in began or [each for each, _ in claim]}.values())


def _seconds_at_work(timeline: Timeline, event: Event, following: Event) -> float:
    """Until the next turn, unless the agent was waiting for the person."""
    if following.kind in ("prompt", "interrupt") or event.asks or event.outcome == "rejected":
        return 0.0
    diagnosis = timeline.diagnosis(event)
    failed_at_once = event.outcome == "denied" or (diagnosis and diagnosis.symptom in MISUSE)
    may_be_slow = event.tool in ("shell", "agent", "mcp") and not failed_at_once
    gap = following.at - event.at
    return gap if 0 < gap <= (LONGEST_CALL if may_be_slow else LONGEST_PAUSE) else 0.0
