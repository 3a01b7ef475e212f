"""Tell what a person typed from the many other things that Claude Code files under `user`."""

import re

from ax_tui.clients.claude.rows import Row
from ax_tui.clients.transcripts.content import own_words
from ax_tui.core.events import Kind

_COMMAND_NAME = re.compile(r"<command-name>/?([^<\s]+)</command-name>")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_CLIENT_TEXT = (
    "Caveat: The messages below were generated",
    "This session is being continued from a previous",
    "Stop hook feedback:",
    "Base directory for this skill:",
    "Unknown skill:",
    "Unknown slash command:",
    '{"task_id"',
    "[Cross-session idle notice]",
)
_TOOL_LOADED = "Tool loaded."
INTERRUPTED = "[Request interrupted by user"
_HEADLESS = ("sdk", "mcp", "claude-code-github-action")
_PLAN = "Implement the following plan:"
_REASON = re.compile(r"(?:the user said|following reason for the rejection):\s*(.+)", re.DOTALL)


def is_from_person(origin: object) -> bool:
    return not isinstance(origin, dict) or origin.get("kind") == "human"


def is_relayed(row: Row) -> bool:
    """Whether a program may have sent this prompt.

    It came through the SDK or `claude -p`, and the client does not vouch for a person.
    """
    if row.turn_origin == "human" or (row.origin and is_from_person(row.origin)):
        return False
    if isinstance(row.entrypoint, str):
        return row.entrypoint.startswith(_HEADLESS)
    return "sdk" in (row.prompt_source, row.turn_origin)


def classify(row: Row, texts: list[str]) -> tuple[Kind, str] | None:
    """The kind and the words of a user row, or None for the client's own text."""
    if row.is_meta or row.is_compact_summary:
        return None
    if row.turn_origin not in (None, "human", "sdk") or not is_from_person(row.origin):
        return None
    first = texts[0].lstrip()
    if first.startswith(INTERRUPTED):
        return "interrupt", ""
    if first.startswith(("<command-name>", "<command-message>")):
        return _slash_command(first, row)
    words = typed(texts)
    if not words:
        return None
    return ("brief" if row.plan_content or words.startswith(_PLAN) else "prompt"), words


def typed(texts: list[str]) -> str:
    words = "\n".join(each for each in map(own_words, texts) if each not in ("", _TOOL_LOADED))
    return "" if words.startswith(_CLIENT_TEXT) else words


def reason_for_rejection(output: str) -> str:
    """The words that a person typed into the permission dialog."""
    reason = _REASON.search(output)
    return reason[1].partition("\n\nNote: The user's next message")[0].strip() if reason else ""


def _slash_command(text: str, row: Row) -> tuple[Kind, str] | None:
    # Before `turnOrigin`, only the order of the tags told a skill from a built-in command.
    name = _COMMAND_NAME.search(text)
    if not name or not (row.turn_origin or text.startswith("<command-message>")):
        return None
    arguments = _COMMAND_ARGUMENTS.search(text)
    return "prompt", f"/{name[1]} {arguments[1] if arguments else ''}".strip()
