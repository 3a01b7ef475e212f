"""All the friction in one session. Raising `VERSION` has every stored session looked at again."""

from ax_tui.core.findings import Friction
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.friction import failures, notes, prompts, unverified
from ax_tui.store.ledger.entries import Written

VERSION = 11


def find_friction(timeline: Timeline, retros: list[Written]) -> list[Friction]:
    """In the order of the session. What has a `phrase` gets its cause later, from other sessions' phrases."""
    found = [
        *failures.find(timeline),
        *prompts.find(timeline),
        *notes.find(retros),
        *unverified.find(timeline),
    ]
    order = {event.key: index for index, event in enumerate(timeline.events)}
    return sorted(found, key=lambda friction: order.get(friction.event, len(order)))
