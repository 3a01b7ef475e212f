"""A session in a few thousand words, for a model that cannot be shown the whole of it."""

from ax_tui.core.events import Event
from ax_tui.core.findings import Friction
from ax_tui.core.text import one_line
from ax_tui.history.session.timeline import Timeline

MAX_CHARACTERS = 16_000


def digest(timeline: Timeline, frictions: list[Friction], limit: int = MAX_CHARACTERS) -> str:
    """In order. When it is too long, the person's words and the friction are the last to go."""
    problems = {friction.event: friction.quote for friction in frictions}
    last = len(timeline.events) - 1
    lines = [_line(timeline, event, problems.get(event.key)) for event in timeline.events]

    def importance(index: int) -> tuple[int, int]:
        event = timeline.events[index]
        is_vital = index in (0, last) or event.kind == "prompt" or event.key in problems
        return (0 if is_vital else 1 if event.tool in ("shell", "edit") else 2), min(
            index, last - index
        )

    kept, seen = [], set()
    for index in sorted(range(len(lines)), key=importance):
        if len(lines[index]) < limit and lines[index] not in seen:
            limit -= len(lines[index]) + 1
            seen.add(lines[index])
            kept.append(index)
    return "\n".join(lines[index] for index in sorted(kept))


def _line(timeline: Timeline, event: Event, problem: str | None) -> str:
    if problem:
        return f"PROBLEM: {one_line(problem, 400)}"
    if event.kind == "call":
        return f"{event.name} ({event.outcome}): {one_line(timeline.relative(event.text), 160)}"
    speakers = {"prompt": "TASK", "brief": "TASK", "reply": "AGENT"}
    speaker = "USER" if event.is_typed else speakers.get(event.kind, event.kind.upper())
    return f"{speaker}: {one_line(event.text, 300 if event.kind == 'reply' else 700)}"
