"""All the friction in one session. Raising `VERSION` has every stored session looked at again."""

from ax_tui.core.findings import Friction
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.friction import failures, notes, phrases, prompts, unverified

VERSION = 8


def find_friction(timeline: Timeline) -> list[Friction]:
    found = [
        friction
        for source in (failures, prompts, notes, unverified)
        for friction in source.find(timeline)
    ]
    for friction in found:
        if friction.phrase:
            friction.cause = phrases.cause_of(friction.phrase)
    order = {event.key: index for index, event in enumerate(timeline.events)}
    return sorted(found, key=lambda friction: order.get(friction.event, len(order)))
