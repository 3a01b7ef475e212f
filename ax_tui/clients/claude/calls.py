"""Claude Code's tool calls and their results."""

import re
from typing import Any

from ax_tui.clients.claude.rows import Block, Row
from ax_tui.clients.transcripts import content, tool_calls
from ax_tui.clients.transcripts.lines import texts_of, value_of
from ax_tui.core.events import Asks, Event, Outcome

_TOOLS: tool_calls.Tools = {
    "Bash": ("shell", "command"),
    "PowerShell": ("shell", "command"),
    "Edit": ("edit", "file_path"),
    "MultiEdit": ("edit", "file_path"),
    "Write": ("edit", "file_path"),
    "NotebookEdit": ("edit", "notebook_path"),
    "Read": ("read", "file_path"),
    "Grep": ("search", "pattern"),
    "Glob": ("search", "pattern"),
    "LS": ("search", "path"),
    "WebFetch": ("web", "url"),
    "WebSearch": ("web", "query"),
    "Skill": ("skill", "skill"),
    "Agent": ("agent", "description"),
    "Task": ("agent", "description"),
}
_ASKS: dict[str, Asks] = {"AskUserQuestion": "question", "ExitPlanMode": "plan"}
_BULKY = frozenset(("content", "new_string", "new_source", "edits", "todos", "plan", "description"))
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_REJECTED = ("The user doesn't want to", "User rejected tool use")
_CANCELLED = ("Sibling tool call errored", "Cancelled: parallel tool call")
_DENIED = re.compile(
    r"PreToolUse:\S+ hook |Hook PreToolUse|Permission to use |Permission for this "
    r"|Claude requested permissions|This command requires approval|\w+ operation blocked by hook"
    r"|This \w+ command contains multiple operations"
)


def describe(call: Event, block: Block) -> None:
    given: dict[str, Any] = block.input if isinstance(block.input, dict) else {}
    tool_calls.describe(call, block.name, given, _TOOLS, _BULKY)
    call.asks = _ASKS.get(block.name, "")
    call.is_escalated = bool(given.get("dangerouslyDisableSandbox"))
    call.in_background = bool(given.get("run_in_background"))


def output_of(block: Block) -> str:
    return "\n".join(texts_of(value_of(block.content)))


def settle(call: Event, block: Block, row: Row) -> None:
    if not block.is_error:
        if call.tool == "shell":
            content.settle(call, "ok", output_of(block), 0)
        else:
            call.outcome, call.output_size = "ok", len(block.content)
        return
    output = output_of(block).removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    exit_code = None
    if stated := _EXIT_CODE.match(output):
        exit_code, output = int(stated[1]), output[stated.end() :]
    content.settle(call, _outcome(output, row, ran=exit_code is not None), output, exit_code)


def _outcome(output: str, row: Row, ran: bool) -> Outcome:
    if row.tool_call_ended == "stopped_during_run" or output.startswith("[Request interrupted"):
        return "interrupted"
    if ran:
        return "failed"
    if row.tool_denial_by_person or output.startswith(_REJECTED):
        return "rejected"
    if output.startswith(_CANCELLED):
        return "cancelled"
    decision = row.permission_decision
    refused = isinstance(decision, dict) and decision.get("decision") == "reject"
    return "denied" if refused or _DENIED.match(output) else "failed"
