"""Follow Codex's calls to their results, through scripts, polls and completed items."""

import posixpath
import re
import shlex
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

from ax_tui.clients.codex import results, scripts
from ax_tui.clients.codex.results import Result
from ax_tui.clients.codex.rows import Payload
from ax_tui.clients.transcripts import content
from ax_tui.clients.transcripts.lines import texts_of, value_of
from ax_tui.clients.transcripts.reader import ReaderState, remember
from ax_tui.core.events import Event, Tool
from ax_tui.core.shell.parser import inline_script

_SHELLS = frozenset(("exec_command", "shell_command", "shell", "container.exec", "local_shell"))
_TOOLS: dict[str, Tool] = {
    "apply_patch": "edit",
    "view_image": "read",
    "spawn_agent": "agent",
    "web_search": "web",
    "web__run": "web",
}
_PLUMBING = frozenset(
    ("cmd", "command", "input", "workdir", "yield_time_ms", "max_output_tokens", "justification")
)
_PATCHED_FILE = re.compile(r"\n\*\*\* (?:Add|Update|Delete) File: (.+)")
_ITEM_TOOLS: dict[str, Tool] = {
    "CommandExecution": "shell",
    "FileChange": "edit",
    "McpToolCall": "mcp",
}


class CallState(ReaderState):
    # Codex's id of a call, script, process or cell, to the open calls that its output is for.
    # None stands for a poll of a process that was never seen to start.
    awaiting: dict[str, list[str | None]] = {}
    scripts: dict[str, bool] = {}
    just_rejected: bool = False


class Calls:
    """`start` makes the event for a new call's id, and `emit` reports a call that has changed."""

    def __init__(
        self, state: CallState, start: Callable[[str], Event], emit: Callable[[Event], None]
    ) -> None:
        self._state, self._start, self._emit = state, start, emit

    def called(self, call_id: str, name: str, arguments: dict[str, Any]) -> None:
        state = self._state
        if name == "wait" and (waiting := state.awaiting.get(f"cell {arguments.get('cell_id')}")):
            targets = waiting
        elif name == "exec":
            inner = scripts.calls_in(str(arguments.get("input", "")))
            targets = [self._open(f"{call_id}#{n}", *each) for n, each in enumerate(inner)]
        else:
            targets = [self._open(call_id, name, arguments)]
        remember(state.awaiting, call_id, targets)
        if name in ("exec", "wait"):
            remember(state.scripts, call_id, True)

    def _open(self, identity: str, name: str, arguments: dict[str, Any]) -> str | None:
        """Start a call or, for a poll, find the command that it belongs to."""
        if name == "write_stdin":
            return self._state.awaiting.get(f"process {arguments.get('session_id')}", [None])[0]
        call = self._start(identity)
        _describe(call, name, arguments)
        remember(self._state.open_calls, identity, call)
        self._emit(call)
        return identity

    def answered(self, call_id: str, parts: list[str], offset: int) -> None:
        state = self._state
        targets = state.awaiting.pop(call_id, [])
        if not state.scripts.pop(call_id, False):
            found = [results.result_of("\n".join(parts))]
            if targets != [call_id] and found[0].outcome == "failed" and not found[0].exit_code:
                return  # The poll itself failed, which says nothing about its command.
        else:
            output = results.script_output(parts)
            if output.cell:
                remember(state.awaiting, f"cell {output.cell}", targets)
            found = results.printed_results(output.parts, len(targets))
            if output.error and not output.error.text.startswith("write_stdin failed"):
                targets = [target for target in targets if target in state.open_calls]
                found = self._share_error(targets, output.error)
        for target, result in zip(targets, found, strict=False):
            if target and (call := state.open_calls.get(target)):
                call.output_at, call.call_id = offset, call_id[:100]
                self._settle(target, call, result, is_final=target == call_id)

    def _share_error(self, targets: list[str | None], error: Result) -> list[Result]:
        """A script stops at the call that throws, and the calls after it never run."""
        tools = [self._state.open_calls[target].tool for target in targets if target]
        culprit = tools.index("edit") if "edit" in tools and "patch" in error.text[:40] else 0
        after = Result("cancelled", "")
        return [Result("ok", "")] * culprit + [error] + [after] * (len(tools) - culprit - 1)

    def _settle(self, identity: str, call: Event, result: Result, is_final: bool) -> None:
        state = self._state
        content.settle(call, result.outcome, result.text, result.exit_code)
        self._emit(call)
        state.just_rejected |= result.outcome == "rejected"
        if result.process:
            targets: list[str | None] = [identity]
            remember(state.awaiting, f"process {result.process}", targets)
        elif result.outcome != "interrupted" and (
            is_final or result.exit_code is not None or result.outcome != "ok"
        ):
            del state.open_calls[identity]

    def completed(self, item: Payload, offset: int) -> None:
        """A completed item is the client's own record of a call, so it has the last word."""
        tool = _ITEM_TOOLS.get(item.type)
        if tool is None:
            return
        name, arguments = _as_call(item)
        seen = self._start(item.id or str(offset))
        _describe(seen, name, arguments)
        identity = self._opened_as(item.id or "", seen)
        call = self._state.open_calls.pop(identity) if identity else seen
        call.text = seen.text or call.text
        result = item_result(item)
        if call.outcome != "interrupted" or result.outcome == "rejected":
            call.output, call.output_size = "", 0
            content.settle(call, result.outcome, result.text, result.exit_code)
        call.output_at, call.call_id = offset, (item.id or "")[:100]
        self._state.just_rejected |= result.outcome == "rejected"
        if identity or (item.id or "").startswith("exec-"):
            self._emit(call)

    def _opened_as(self, item_id: str, seen: Event) -> str | None:
        """Items of a script have ids of their own, so they are matched by what they ran."""
        open_calls = self._state.open_calls
        if item_id in open_calls:
            return item_id
        alike = [(key, c) for key, c in open_calls.items() if "#" in key and c.tool == seen.tool]
        alike.sort(key=lambda pair: pair[1].outcome != "pending")
        same = (key for key, call in alike if call.text == seen.text)
        computed = (
            key
            for key, call in alike
            if call.outcome == "pending" and (call.tool != "shell" or _is_computed(call.text))
        )
        return next(same, None) or next(computed, None)


def _is_computed(command: str) -> bool:
    return not command or "${" in command


def item_result(item: Payload) -> Result:
    error = item.error.get("message") if isinstance(item.error, dict) else None
    answer = value_of(item.result)
    texts = texts_of(answer.get("content") if isinstance(answer, dict) else None)
    text = "\n".join([*texts_of(value_of(item.aggregated_output)), *texts, *texts_of(error)])
    if item.status == "declined":
        return Result("rejected", text)
    if item.status == "failed":
        return Result((error and results.refusal(text)) or "failed", text, item.exit_code)
    return Result("ok", text, item.exit_code)


def _as_call(item: Payload) -> tuple[str, dict[str, Any]]:
    if item.type == "CommandExecution":
        return "exec_command", {"command": item.command}
    if item.type == "FileChange":
        changes = value_of(item.changes)
        files = changes if isinstance(changes, dict) else ()
        return "apply_patch", {"input": "\n".join(f"*** Update File: {path}" for path in files)}
    given = item.arguments if isinstance(item.arguments, dict) else {}
    return f"mcp__{item.server}__{item.tool}", given


def _describe(call: Event, name: str, arguments: dict[str, Any]) -> None:
    command = arguments.get("cmd") or arguments.get("command") or ""
    if isinstance(command, list):
        argv = [str(word) for word in command]
        if argv[0] == "apply_patch":
            name, arguments = "apply_patch", {"input": argv[-1]}
        command = inline_script(argv) or shlex.join(argv)
    call.name = content.label(name, 120)
    if name in _SHELLS:
        call.tool, call.text = "shell", content.command_line(str(command))
        if folder := content.label(arguments.get("workdir"), 1000):
            is_relative = not (PureWindowsPath(folder).anchor or folder.startswith("~"))
            call.cwd = (
                posixpath.normpath(posixpath.join(call.cwd, folder)) if is_relative else folder
            )
    elif name == "apply_patch":
        files = _PATCHED_FILE.findall(f"\n{arguments.get('input', '')}")
        call.tool, call.text = "edit", content.label("\n".join(files), 2000)
    else:
        call.tool = _TOOLS.get(name, "mcp" if name.startswith("mcp__") else "other")
        about = (arguments.get(key) for key in ("path", "task_name", "query", "url"))
        call.text = content.label(next(filter(None, about), "")) if call.tool != "mcp" else ""
    call.arguments = content.arguments_of(arguments, _PLUMBING)
    call.asks = "question" if name == "request_user_input" else ""
    call.is_escalated = arguments.get("sandbox_permissions") == "require_escalated" or bool(
        arguments.get("with_escalated_permissions")
    )
