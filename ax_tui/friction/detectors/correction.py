"""A person's correction or standing instruction, or the words after a rejection or an interrupt."""

from collections.abc import Iterator

from ax_tui.core.events import Event
from ax_tui.core.findings import Friction
from ax_tui.core.text import code, one_line
from ax_tui.friction import rule_lessons
from ax_tui.friction.speech import preference_in, steers_in
from ax_tui.friction.timeline import Timeline

NAME = "correction"
# Anything longer is a specification or a paste, whose "never"s are about the task at hand.
MAX_PROMPT = 600
draft = rule_lessons.draft


def detect(timeline: Timeline) -> Iterator[Friction]:
    calls: list[Event] = []
    stop: Event | None = None
    has_replied = False
    for event in timeline.events:
        if event.kind == "prompt":
            yield from _in_prompt(timeline, event, stop, calls, has_replied)
            stop = None
        elif event.outcome == "rejected" or (event.kind == "interrupt" and not stop):
            stop = event
        if event.kind == "call":
            calls.append(event)
        has_replied |= event.kind in ("call", "reply")
    if stop and stop.kind == "call":
        yield Friction(NAME, "", stop.key, stop.at, _stopped(timeline, stop), origin="person")


def _in_prompt(
    timeline: Timeline, prompt: Event, stop: Event | None, calls: list[Event], has_replied: bool
) -> Iterator[Friction]:
    # Sending a plan back, or declining a question, is discussion.
    stopped_work = bool(stop and calls) and calls[-1].tool in ("shell", "edit", "mcp", "web")
    # Most interrupts are people changing their own minds, so their words must say more.
    if stop and stop.kind == "interrupt":
        stopped_work &= any(preference_in(prompt.text[:MAX_PROMPT]))
    is_typed = len(prompt.text) <= MAX_PROMPT and not prompt.text.startswith("/")
    steers = steers_in(prompt.text, stopped_work) if is_typed else []
    steers = [each for each in steers if each.is_standing or has_replied]
    lead = f"{_stopped(timeline, stop)}, then said" if stop else "The user said"
    if stop and calls and not steers:
        yield Friction(
            NAME, "", stop.key, stop.at, f"{lead}: “{one_line(prompt.text, 140)}”", origin="person"
        )
    for steer in steers:
        friction = Friction(
            NAME,
            "",
            prompt.key,
            prompt.at,
            f"{lead}: “{one_line(steer.text, 220)}”",
            origin="person",
        )
        rule_lessons.attach(friction, steer, timeline, calls)
        friction.wasted_calls = 3  # A person had to notice, and the work had to be done again.
        if steer.is_standing and friction.detail:
            friction.advice = steer.text
        if friction.detail or stop:
            yield friction


def _stopped(timeline: Timeline, stop: Event) -> str:
    if stop.kind == "interrupt":
        return "The user interrupted"
    target = code(timeline.relative(stop.text), 80) if stop.text else ""
    return (
        f"The user rejected {target if stop.tool == 'shell' else f'{stop.name} {target}'.strip()}"
    )
