"""A session that changed code, and ended without running any check on it."""

from collections.abc import Iterator

from ax_tui.core.file_kinds import is_code
from ax_tui.core.findings import Friction
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command
from ax_tui.core.text import code, series
from ax_tui.history.session.timeline import Timeline


def find(timeline: Timeline) -> Iterator[Friction]:
    """A sub-agent's work is its parent's to check, and a session in mid-turn has not ended."""
    edits = {call.key: path for call, path in timeline.edits if is_code(path)}
    if timeline.role or not edits or timeline.events[-1].kind == "call":
        return
    unchecked = []
    for call in reversed(timeline.calls):
        if call.key in edits:
            unchecked.append(call)
        elif call.tool == "agent" or any(map(_tries_the_code, timeline.commands(call))):
            break
    if unchecked:
        files = list(dict.fromkeys(edits[event.key] for event in unchecked))
        yield Friction(
            "",
            unchecked[0].key,
            unchecked[0].at,
            f"It ended with no check after editing {series([code(file) for file in files], 2)}",
            "unverified",
            wasted_calls=0,
            ran=files[:10],
            is_told=False,
        )


def _tries_the_code(command: Command) -> bool:
    """A check, or anything else that may run the code. Version control and looking do not."""
    is_bookkeeping = not {"git", "gh"}.isdisjoint(command.argv[:2])
    is_plumbing = cmd.program(command) in ("mkdir", "rm", "mv", "cp", "touch", "chmod")
    return not (
        is_bookkeeping or is_plumbing or cmd.is_look_around(command) or cmd.is_text_tool(command)
    )
