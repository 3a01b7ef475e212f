"""Gemini CLI's tool calls and their results."""

import os

from ax_tui.clients.gemini import shell_output
from ax_tui.clients.gemini.rows import ToolCall
from ax_tui.clients.transcripts import content, tool_calls
from ax_tui.clients.transcripts.lines import texts_of, value_of
from ax_tui.core.events import Asks, Event, Outcome
from ax_tui.core.lazy_regex import lazy

ENDED = ("success", "error", "cancelled")
_TOOLS: tool_calls.Tools = {
    "run_shell_command": ("shell", "command"),
    "replace": ("edit", "file_path"),
    "write_file": ("edit", "file_path"),
    "read_file": ("read", "file_path"),
    "read_many_files": ("search", ""),
    "grep_search": ("search", "pattern"),
    "search_file_content": ("search", "pattern"),
    "glob": ("search", "pattern"),
    "list_directory": ("search", "dir_path"),
    "web_fetch": ("web", "prompt"),
    "google_web_search": ("web", "query"),
    "activate_skill": ("skill", "name"),
    "invoke_agent": ("agent", "agent_name"),
    "delegate_to_agent": ("agent", "agent_name"),
}
_FORMER_NAMES = {"absolute_path": "file_path", "directory": "dir_path"}
_ASKS: dict[str, Asks] = {"ask_user": "question", "exit_plan_mode": "plan"}
_BULKY = frozenset(("content", "new_string", "instruction", "todos", "description"))
_REJECTED = ("User denied execution", "User did not allow tool call")
_DENIED = lazy(
    r"Tool execution (?:blocked: |denied by policy|for \".*\" (?:denied by policy|requires user conf))"
    r"|Agent execution stopped by hook"
)


def describe(call: Event, made: ToolCall, folder: str) -> None:
    """`folder` is the session's."""
    stated = made.args if isinstance(made.args, dict) else {}
    given = {_FORMER_NAMES.get(name) or str(name): value for name, value in stated.items()}
    tool_calls.describe(call, made.name, given, _TOOLS, _BULKY)
    if made.name.startswith("mcp_") or "__" in made.name:
        call.tool = "mcp"
    if call.tool == "shell" and (inside := given.get("dir_path")):
        place = os.path.normpath(os.path.join(folder, content.label(inside, 1000)))
        call.cwd = place if place != folder and os.path.isabs(place) else ""
    call.asks = _ASKS.get(made.name, "")
    call.is_escalated = bool(given.get("additional_permissions"))
    call.in_background = bool(given.get("is_background"))


def output_of(made: ToolCall) -> str:
    return _result(made)[0]


def is_rejected(made: ToolCall) -> bool:
    return made.status == "cancelled" and any(words in _response(made) for words in _REJECTED)


def settle(call: Event, made: ToolCall) -> None:
    output, outcome, exit_code = _result(made)
    content.settle(call, outcome, "" if outcome == "rejected" else output, exit_code)


def _result(made: ToolCall) -> tuple[str, Outcome, int | None]:
    text = shell_output.unwrapped(_response(made))
    if made.status == "cancelled":
        return text, "rejected" if is_rejected(made) else "interrupted", None
    if made.status == "error":
        return text, "denied" if _DENIED.match(text) else "failed", None
    if made.name != "run_shell_command":
        return text, "ok", None
    if text.startswith(shell_output.STOPPED):
        return text, "interrupted", None
    output, exit_code, has_failed = shell_output.parse(text)
    return output, "failed" if has_failed else "ok", exit_code


def _response(made: ToolCall) -> str:
    """What the model was told, or failing that, what the person was shown."""
    parts = made.result if isinstance(made.result, list) else [made.result]
    for part in parts:
        answer = part.get("functionResponse") if isinstance(part, dict) else None
        # Some versions give each call the results of all that were sent with it.
        if isinstance(answer, dict) and (len(parts) == 1 or answer.get("id") in (made.id, None)):
            response = answer.get("response")
            fields = response if isinstance(response, dict) else {}
            return "\n".join(texts_of([fields.get("error"), fields.get("output")]))
    return "\n".join(texts_of(parts) or texts_of(value_of(made.display)))
