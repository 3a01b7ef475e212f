"""Every detector. Raising `VERSION` has every stored session looked at again."""

from collections.abc import Callable, Iterable

from ax_tui.core.findings import Draft, Friction, Witnessed
from ax_tui.friction.detectors import failed_command, failed_tool, refusal
from ax_tui.friction.timeline import Timeline

VERSION = 1

_DETECTORS: tuple[Callable[[Timeline], Iterable[Friction]], ...] = (
    failed_command.detect,
    failed_tool.detect,
    refusal.detect,
)
_DRAFTERS: dict[str, Callable[[list[Witnessed]], Draft | None]] = {
    failed_command.NAME: failed_command.draft,
}


def find_friction(timeline: Timeline) -> list[Friction]:
    order = {event.key: index for index, event in enumerate(timeline.events)}
    found = [friction for detect in _DETECTORS for friction in detect(timeline)]
    return sorted(found, key=lambda friction: order[friction.event])


def draft_lesson(seen: list[Witnessed]) -> Draft | None:
    """The lesson in friction of one cause, newest first, or None if it teaches nothing yet."""
    return _DRAFTERS[seen[0].friction.detector](seen)
