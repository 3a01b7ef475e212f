"""Copilot CLI's hook payloads and replies, as `Dialect` describes them."""

from __future__ import annotations

import json
from zlib import crc32

from ax_tui.clients.copilot.shell_results import output_and_exit_code
from ax_tui.core.places import profile_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json


def in_common_form(event: str, payload: Json) -> Json:
    """Empty for a sub-agent's stop, which has an event of its own, and for VS Code's payloads."""
    agent = payload.get("agentId")
    if (event == "Stop" and agent) or "hookEventName" in payload or "hook_event_name" in payload:
        return {}
    session = (agent and payload.get("parentAgentId")) or payload.get("sessionId")
    transcript = f"{profile_of('copilot')}/session-state/{session}/events.jsonl"
    common = {
        "session_id": session,
        "transcript_path": payload.get("transcriptPath") or transcript,
        "agent_id": agent,
        "agent_type": payload.get("agentType"),
        "tool_name": payload.get("toolName"),
        "tool_input": arguments_of(payload.get("toolArgs")),
        **{key: payload.get(key) for key in ("cwd", "source", "error", "stop_hook_active")},
    }
    if at := payload.get("timestamp"):  # A call has no id of its own.
        common["event_id"] = crc32(ascii((event, at, agent, payload.get("toolArgs"))).encode())
    if isinstance(result := payload.get("toolResult"), dict):
        output, exit_code = output_and_exit_code(str(result.get("textResultForLlm", "")))
        common |= {"tool_response": output, "has_failed": bool(exit_code)}
    return common


def arguments_of(given: object) -> Json:
    """Older versions send them as JSON text, and a patch comes as itself. It becomes a `command`."""
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            return {"command": given}
    if not isinstance(given, dict):
        return {}
    patch = given.get("input")
    return {"command": patch} if str(patch).startswith("*** Begin Patch") else given


def context(event: str, text: str) -> Json:
    return {"additionalContext": text}


def denial(reason: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}
