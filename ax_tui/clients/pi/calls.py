"""Pi's tool calls and their results."""

import re

from ax_tui.clients.pi.rows import Block, NestedCall
from ax_tui.clients.transcripts import content, tool_calls
from ax_tui.core.events import Event, Outcome

_TOOLS: tool_calls.Tools = {
    "bash": ("shell", "command"),
    "powershell": ("shell", "command"),
    "edit": ("edit", "path"),
    "write": ("edit", "path"),
    "read": ("read", "path"),
    "grep": ("search", "pattern"),
    "find": ("search", "pattern"),
    "ls": ("search", "path"),
}
_BULKY = frozenset(("content", "edits", "newText"))
# A command's output comes before this line, and whatever an extension adds comes after it.
_STATUS = re.compile(
    r"(?s)(?:(.*)\n)?Command (?:exited with code (-?\d{1,10})|(aborted)|(timed out [^\n]*))(?:\n|\Z)"
)
_MISCALLED = re.compile(r'Validation failed for tool |Tool \S+ not found|Tool call "')


def describe(call: Event, block: Block) -> None:
    given = block.arguments if isinstance(block.arguments, dict) else {}
    tool_calls.describe(call, block.name, given, _TOOLS, _BULKY)


def settle(call: Event, output: str, is_error: bool, never_ran: bool = False) -> None:
    if not is_error:
        content.settle(call, "ok", output, 0 if call.tool == "shell" else None)
    elif status := _STATUS.match(output) if call.tool == "shell" else None:
        printed, code, aborted, timed_out = status.groups("")
        outcome: Outcome = "interrupted" if aborted else "failed"
        content.settle(call, outcome, output if timed_out else printed, int(code) if code else None)
    else:
        content.settle(call, _outcome_of_error(output, never_ran), output)


def settle_nested(call: Event, nested: NestedCall) -> None:
    if nested.status == "unfinished":
        call.outcome = "cancelled"
    else:
        settle(call, nested.error or "", nested.status != "ok")


def _outcome_of_error(output: str, never_ran: bool) -> Outcome:
    """An extension that blocks a call gives its own reason, with nothing else to mark it."""
    if output == "Operation aborted":
        return "interrupted"
    is_blocked = output == "Tool execution was blocked" or never_ran
    return "denied" if is_blocked and not _MISCALLED.match(output) else "failed"
