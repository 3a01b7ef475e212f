"""Tell what a person typed from the many other things that Claude Code files under `user`."""

import re

from ax_tui.core.events import Kind
from ax_tui.sources.claude.rows import Row
from ax_tui.sources.content import own_words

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
)
_PLAN = "Implement the following plan:"
_REASON = re.compile(r"(?:the user said|following reason for the rejection):\s*(.+)", re.DOTALL)


def is_from_person(origin: object) -> bool:
    return not isinstance(origin, dict) or origin.get("kind") == "human"


def classify(row: Row, texts: list[str]) -> tuple[Kind, str] | None:
    """The kind and the words of a user row, or None for the client's own text."""
    if row.is_meta or row.is_compact_summary:
        return None
    if row.turn_origin not in (None, "human", "sdk") or not is_from_person(row.origin):
        return None
    first = texts[0].lstrip()
    if first.startswith("[Request interrupted by user"):
        return "interrupt", ""
    if first.startswith(("<command-name>", "<command-message>")):
        return _slash_command(first, row)
    words = typed(texts)
    if not words:
        return None
    return ("brief" if row.plan_content or words.startswith(_PLAN) else "prompt"), words


def typed(texts: list[str]) -> str:
    words = "\n".join(filter(None, map(own_words, texts)))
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
