"""Gemini CLI's payloads and replies, as `Dialect` describes them."""

from __future__ import annotations

from ax_tui.clients.gemini import shell_output
from ax_tui.core.clients import HOOKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json


def in_common_form(event: str, payload: Json) -> Json:
    common = dict(payload)
    if event == "SessionStart":
        common["source"] = "resume" if _has_a_reply(payload) else "startup"
    if isinstance(given := payload.get("tool_input"), dict) and given.get("dir_path"):
        common["tool_input"] = given | {"workdir": given["dir_path"]}
    if isinstance(response := payload.get("tool_response"), dict):
        text = shell_output.unwrapped(str(response.get("llmContent") or ""))
        common["tool_response"], _, common["has_failed"] = shell_output.parse(text)
    return common


def context(event: str, text: str) -> Json:
    name = HOOKS["gemini"].name_of(event)
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}


def denial(reason: str) -> Json:
    return {"decision": "deny", "reason": reason}


def _has_a_reply(payload: Json) -> bool:
    """The event comes with every prompt, and each but the first is like a resume."""
    from ax_tui.hook.loading import read_start

    return b'"type":"gemini"' in read_start(str(payload.get("transcript_path")))
