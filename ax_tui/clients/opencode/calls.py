"""OpenCode's tool calls, and how they really ended: a command that fails is stored as completed."""

import re
from typing import Any

from ax_tui.clients.opencode.rows import Error, Metadata, Part
from ax_tui.clients.transcripts import content, tool_calls
from ax_tui.clients.transcripts.lines import texts_of
from ax_tui.clients.transcripts.speakers import SECONDS_TO_READ
from ax_tui.core.events import Asks, Event, Outcome

_TOOLS: tool_calls.Tools = {
    "bash": ("shell", "command"),
    "shell": ("shell", "command"),
    "edit": ("edit", "path"),
    "multiedit": ("edit", "path"),
    "write": ("edit", "path"),
    "patch": ("edit", "patchText"),
    "apply_patch": ("edit", "patchText"),
    "read": ("read", "path"),
    "grep": ("search", "pattern"),
    "glob": ("search", "pattern"),
    "list": ("search", "path"),
    "webfetch": ("web", "url"),
    "websearch": ("web", "query"),
    "codesearch": ("web", "query"),
    "skill": ("skill", "id"),
    "task": ("agent", "description"),
    "subagent": ("agent", "description"),
}
_ASKS: dict[str, Asks] = {"question": "question", "plan_exit": "plan"}
_BULKY = frozenset(("content", "newString", "edits", "todos", "description", "workdir"))
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_EXIT_NOTE = re.compile(r"\n?Exited with code -?\d+\Z")
_ABORTED = "User aborted the command\n</"
_TIMED_OUT = "tool terminated command after exceeding timeout"
_REJECTED = ("The user rejected permission", "The user declined", "The user dismissed")
_FEEDBACK = "with the following feedback: "
_DENIED = ("The user has specified a rule", "Permission denied: ", "This non-interactive run")
_SHELL_FAULT = re.compile(r"[Ii]nvalid (?:arguments|timeout)|\bE[A-Z]{4,}:|NotFound|spawn")


def id_of(part: Part) -> str:
    return (part.call_id or part.id)[:100]


def describe(call: Event, part: Part) -> None:
    name = part.tool or part.name
    given: dict[str, Any] = dict(part.state.input) if isinstance(part.state.input, dict) else {}
    # The first generation's names for these.
    former, present = ("name", "id") if name == "skill" else ("filePath", "path")
    if name in _TOOLS and former in given:
        given[present] = given.pop(former)
    tool_calls.describe(call, name, given, _TOOLS, _BULKY)
    if call.tool == "edit" and isinstance(patch := given.get("patchText"), str):
        files = dict.fromkeys(_PATCHED_FILE.findall(patch))
        call.text = "\n".join(content.label(file.strip()) for file in list(files)[:50])
    call.asks = _ASKS.get(name, "")
    call.in_background = given.get("background") is True


def folder_of(part: Part) -> str:
    given = part.state.input
    return content.label(given.get("workdir"), 1000) if isinstance(given, dict) else ""


def output_of(part: Part) -> str:
    state = part.state
    printed = "\n".join(texts_of(state.content or state.output))
    return "\n".join(filter(None, (_EXIT_NOTE.sub("", printed), _error_of(part).message)))


def settle(call: Event, part: Part, is_headless: bool) -> None:
    """A call that is still running stays pending."""
    state, output = part.state, output_of(part)
    metadata = state.metadata or Metadata()
    if state.status == "error":
        content.settle(call, _outcome_of_error(call, part, is_headless), output)
        call.output = "" if call.outcome == "rejected" else call.output
    elif state.status != "completed":
        return
    elif call.tool == "shell":
        code = metadata.exit if isinstance(metadata.exit, int) else None
        call.in_background |= metadata.status == "running"
        content.settle(call, _outcome_of_command(code, metadata, output), output, code)
    elif call.name == "invalid":  # What it makes of a call that fits no tool.
        content.settle(call, "failed", output)
    else:
        call.outcome, call.output_size = "ok", len(output)


def reason_for_rejection(part: Part) -> str:
    error = _error_of(part)
    if error.message.startswith(_REJECTED):
        return error.message.partition(_FEEDBACK)[2]
    return error.message


def _outcome_of_command(code: int | None, metadata: Metadata, output: str) -> Outcome:
    if code is not None:
        return "failed" if code else "ok"
    if _ABORTED in output[-200:]:
        return "interrupted"
    return "failed" if metadata.timeout or metadata.signal or _TIMED_OUT in output[-600:] else "ok"


def _outcome_of_error(call: Event, part: Part, is_headless: bool) -> Outcome:
    error = _error_of(part)
    if error.message.startswith(_DENIED):
        return "denied"
    if error.message.startswith(_REJECTED):
        # A headless run refuses in the words of a person, but gives no reason.
        return "denied" if is_headless and _FEEDBACK not in error.message else "rejected"
    if error.type == "permission.rejected":
        # The message is a person's reason or a plugin's, and only a person takes a while.
        waited = (part.time.completed or 0) - (part.time.ran or part.time.created or 0)
        return "rejected" if waited >= SECONDS_TO_READ * 1000 else "denied"
    if error.type == "tool.interrupted":  # It was still open at the upgrade.
        return "cancelled"
    if error.type == "aborted" or error.message == "Tool execution aborted":
        return "interrupted"
    # A command that ran is never an error. What the shell tool did not raise, a plugin did.
    is_thrown = error.type == "unknown" or call.name == "bash"
    is_blocked = call.tool == "shell" and is_thrown and not _SHELL_FAULT.search(error.message)
    return "denied" if is_blocked else "failed"


def _error_of(part: Part) -> Error:
    error = part.state.error
    if isinstance(error, Error):
        return Error(error.type, error.message.removeprefix("Error: "))
    return Error(message=(error or "").removeprefix("Error: "))
