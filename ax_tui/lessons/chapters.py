"""Read a session a chapter at a time, so that one more turn costs the same at any length.

Chapters have fixed bounds, so the result is the same however the session arrived. Most sessions have one.
"""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from ax_tui.core.findings import Friction
from ax_tui.history.activity.summary import CallCounts, count_calls
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.friction.catalogue import friction_at_turns
from ax_tui.lessons.friction.charging import charge
from ax_tui.store.graph.charges import Charge
from ax_tui.store.graph.usage import Reply

# Stored chapters have these bounds, so a change needs `catalogue.VERSION` raised.
TURNS = 500
# The turns on either side that are read too, for what led to a moment and what followed it.
MARGIN = 100


class Chapter(Struct, frozen=True):
    """It is finished once its margin is complete, and then has the key of the `last_turn_read`."""

    frictions: list[Friction]
    charges: list[Charge]
    calls: CallCounts
    last_turn_read: int | None


def chapter_from(stored: str) -> Chapter:
    return msgspec.json.decode(stored, type=Chapter)


def read_since(timeline: Timeline, finished: int) -> float:
    """The time of the earliest turn that is read after so many chapters."""
    return min((event.at for event in timeline.events[_first_read(finished) :]), default=0.0)


def chapters_after(
    timeline: Timeline, finished: int, replies: Sequence[Reply]
) -> Iterator[Chapter]:
    for start in range(finished * TURNS, len(timeline.events), TURNS):
        own, end = timeline.part(start, start + TURNS), start + TURNS + MARGIN
        read = timeline.part(_first_read(start // TURNS), end)
        frictions = friction_at_turns(read)
        charges = charge(frictions, read, replies)
        keys = {event.key for event in own.events}
        yield Chapter(
            [friction for friction in frictions if friction.event in keys],
            [each for each in charges if each.friction.event in keys],
            count_calls(own),
            read.events[-1].key if end <= len(timeline.events) else None,
        )


def _first_read(place: int) -> int:
    return max(0, place * TURNS - MARGIN)
