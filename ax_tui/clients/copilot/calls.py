"""Copilot CLI's tool calls and their results."""

import re

from ax_tui.clients.copilot.dialect import arguments_of
from ax_tui.clients.copilot.rows import Data, Failure, ToolRequest
from ax_tui.clients.copilot.shell_results import output_and_exit_code
from ax_tui.clients.transcripts import content, tool_calls
from ax_tui.core.events import Asks, Event, Outcome

_TOOLS: tool_calls.Tools = {
    "bash": ("shell", "command"),
    "powershell": ("shell", "command"),
    "view": ("read", "path"),
    "create": ("edit", "path"),
    "edit": ("edit", "path"),
    "str_replace": ("edit", "path"),
    "str_replace_editor": ("edit", "path"),
    "apply_patch": ("edit", "command"),
    "grep": ("search", "pattern"),
    "rg": ("search", "pattern"),
    "glob": ("search", "pattern"),
    "web_fetch": ("web", "url"),
    "web_search": ("web", "query"),
    "skill": ("skill", "skill"),
    "task": ("agent", "description"),
}
_ASKS: dict[str, Asks] = {"ask_user": "question", "exit_plan_mode": "plan"}
_BULKY = frozenset(("file_text", "new_str", "todos", "description", "initial_wait", "shellId"))
_POLLS = frozenset(("read_bash", "write_bash", "read_powershell", "write_powershell"))
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)")
_REJECTED = "The user rejected this tool call"


def describe(call: Event, request: ToolRequest) -> None:
    name, given = request.name, arguments_of(request.arguments)
    if request.mcp_server_name:
        name = f"mcp__{request.mcp_server_name}__{request.mcp_tool_name or name}"
    tool_calls.describe(call, name, given, _TOOLS, _BULKY)
    if name == "apply_patch":
        call.text = content.label("\n".join(_PATCHED_FILE.findall(str(given.get("command")))), 2000)
    elif name == "str_replace_editor" and given.get("command") == "view":
        call.tool = "read"
    call.asks = _ASKS.get(name, "")
    call.in_background = given.get("mode") in ("async", "background") or bool(given.get("detach"))


def polled_shell(request: ToolRequest) -> str | None:
    given = arguments_of(request.arguments) if request.name in _POLLS else None
    return None if given is None else str(given.get("shellId", given.get("sessionId")))


def output_of(data: Data) -> str:
    error = data.error.message if isinstance(data.error, Failure) else data.error
    return error or (data.result and data.result.content) or ""


def settle(call: Event, data: Data) -> None:
    """A command that fails is recorded as a success, so its exit code decides."""
    output, exit_code = output_of(data), None
    if call.tool == "shell":
        output, exit_code = output_and_exit_code(output)
        if data.shell_execution and data.shell_execution.exit_code is not None:
            exit_code = data.shell_execution.exit_code
    outcome: Outcome = "failed" if exit_code else "ok"
    if data.success is False:
        outcome = _outcome_of_a_failure(data, output)
    content.settle(call, outcome, "" if outcome == "rejected" else output, exit_code)


def reason_for_rejection(data: Data) -> str:
    return output_of(data).partition("User feedback: ")[2]


def _outcome_of_a_failure(data: Data, output: str) -> Outcome:
    code = data.error.code if isinstance(data.error, Failure) else None
    if code == "rejected" or output.startswith(_REJECTED):
        return "rejected"
    return "denied" if code == "denied" else "failed"
