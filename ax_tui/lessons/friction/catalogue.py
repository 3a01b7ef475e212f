"""All the friction in one session. Raising `VERSION` has every stored session looked at again."""

from ax_tui.core.findings import Friction
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.friction import failures, notes, prompts, unverified
from ax_tui.store.ledger.entries import Written

VERSION = 12


def friction_at_turns(timeline: Timeline) -> list[Friction]:
    """What a turn and its neighbours show. What has a `phrase` gets its cause later, from other sessions'."""
    return in_order([*failures.find(timeline), *prompts.find(timeline)], timeline)


def friction_of_the_whole(timeline: Timeline, retros: list[Written]) -> list[Friction]:
    return [*notes.find(retros), *unverified.find(timeline)]


def in_order(frictions: list[Friction], timeline: Timeline) -> list[Friction]:
    order = {event.key: index for index, event in enumerate(timeline.events)}
    return sorted(frictions, key=lambda friction: order.get(friction.event, len(order)))
