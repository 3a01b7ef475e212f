"""A call that the person rejected, or that a rule or a hook denied."""

from collections.abc import Iterator

from ax_tui.core.findings import Friction
from ax_tui.core.text import code, one_line
from ax_tui.friction.timeline import Timeline

NAME = "refusal"


def detect(timeline: Timeline) -> Iterator[Friction]:
    for index, call in enumerate(timeline.events):
        if call.outcome not in ("rejected", "denied"):
            continue
        target = code(timeline.relative(call.text), 80) if call.text else ""
        what = target if call.tool == "shell" else f"{call.name} {target}".strip()
        if call.outcome == "denied":
            problem = f"{what} was denied with {code(call.output)}"
            yield Friction(NAME, "", call.key, call.at, problem)
            continue
        following = timeline.events[index + 1 : index + 4]
        words = next((each.text for each in following if each.kind == "prompt"), "")
        said = f", then said: “{one_line(words, 140)}”" if words else ""
        yield Friction(
            NAME, "", call.key, call.at, f"The user rejected {what}{said}", origin="person"
        )
