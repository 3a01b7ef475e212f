"""What the person corrected in a session, in their own words."""

from collections.abc import Iterator

from ax_tui.core.events import Event
from ax_tui.core.findings import Correction, Friction
from ax_tui.core.text import gist
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.retros.ending import call_name


def corrections_in(timeline: Timeline, frictions: list[Friction]) -> list[Correction]:
    return list({each.words: each for each in _corrections(timeline, frictions)}.values())


def _corrections(timeline: Timeline, frictions: list[Friction]) -> Iterator[Correction]:
    """A bare go-ahead corrects nothing, and a standing order belongs under `next`."""
    said = {
        friction.event
        for friction in frictions
        if friction.kind == "correction"
        and (not friction.rule.is_standing if friction.rule else friction.phrase)
    }
    stop: Event | None = None
    previous, has_acted = "", False
    for event in timeline.events:
        if event.kind == "prompt":
            # To stop the agent before it acts, or to send the same words again, is to retype.
            is_retyped = (stop and not has_acted) or event.text == previous
            only_asks = not stop and event.text.rstrip().endswith(("?", "？"))
            if event.key in said and not (is_retyped or only_asks):
                yield Correction(gist(event.text, 220), _occasion(timeline, stop))
            stop, previous, has_acted = None, event.text, False
        elif event.outcome == "rejected" or (event.kind == "interrupt" and not stop):
            stop = event
        has_acted |= event.kind in ("call", "reply")


def _occasion(timeline: Timeline, stop: Event | None) -> str:
    if stop is None:
        return ""
    return "interrupting" if stop.kind == "interrupt" else f"rejecting {call_name(timeline, stop)}"
