"""Every detector. Raising `VERSION` has every stored session looked at again."""

from collections.abc import Iterable
from typing import Protocol

from ax_tui.core.findings import Draft, Friction, Witnessed
from ax_tui.friction import phrases, routines
from ax_tui.friction.detectors import (
    correction,
    denial,
    edit_on_main,
    failed_command,
    failing_gate,
    missed_edit,
    misused_tool,
    quick_fix,
    reminder,
    repeated_brief,
    repeated_request,
    reported_failure,
    retro_item,
    sandbox,
    unverified_ending,
)
from ax_tui.friction.timeline import Timeline

VERSION = 5


class Detector(Protocol):
    NAME: str

    def detect(self, timeline: Timeline) -> Iterable[Friction]: ...

    def draft(self, seen: list[Witnessed]) -> Draft | None:
        """The lesson in friction of one cause, newest first, or None if it teaches nothing yet."""


# Where two explain the same moment, the earlier one does.
_DETECTORS: tuple[Detector, ...] = (
    *(sandbox, failing_gate, denial, failed_command, misused_tool, missed_edit),
    *(reported_failure, correction, reminder, repeated_request, repeated_brief, retro_item),
    *(unverified_ending, edit_on_main, quick_fix),
)


def find_friction(timeline: Timeline) -> list[Friction]:
    found: dict[int, Friction] = {}
    besides = []
    for detector in _DETECTORS:
        for friction in detector.detect(timeline):
            first = found.setdefault(friction.event, friction) if friction.is_told else None
            if first is None or (first is not friction and _adds_something(friction, first)):
                besides.append(friction)
    frictions = [*found.values(), *besides]
    for friction in frictions:
        if friction.phrase:
            friction.cause = phrases.cause_of(friction.phrase)
    order = {event.key: index for index, event in enumerate(timeline.events)}
    return sorted(frictions, key=lambda friction: order.get(friction.event, len(order)))


def _adds_something(friction: Friction, first: Friction) -> bool:
    return friction.detector == first.detector or bool(friction.fix and not first.remedy)


def draft_lesson(seen: list[Witnessed]) -> Draft | None:
    friction = seen[0].friction
    if friction.phrase and friction.phrase.kind == "request":  # Typed, or a skill that is missing.
        return routines.draft(seen)
    return next(each for each in _DETECTORS if friction.detector == each.NAME).draft(seen)
