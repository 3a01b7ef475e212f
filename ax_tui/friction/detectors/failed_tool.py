"""A tool other than the shell that failed."""

from collections.abc import Iterator

from ax_tui.core.findings import Friction
from ax_tui.core.text import code
from ax_tui.friction.timeline import Timeline, tokens_of

NAME = "failed_tool"


def detect(timeline: Timeline) -> Iterator[Friction]:
    for call in timeline.calls:
        if call.outcome == "failed" and call.tool != "shell":
            target = timeline.relative(call.text.partition("\n")[0])
            what = f"{call.name} on {code(target, 60)}" if target else call.name
            error = call.output.strip().partition("\n")[0].replace(timeline.cwd + "/", "")
            problem = f"{what} failed with {code(error)}" if error else f"{what} failed"
            yield Friction(NAME, "", call.key, call.at, problem, wasted_tokens=tokens_of([call]))
