"""Put a client's tool call in neutral words."""

from collections.abc import Mapping
from typing import Any

from ax_tui.clients.transcripts import content
from ax_tui.core.events import Event, Tool

# By a tool's name, its kind and the argument that says what a call is about.
Tools = Mapping[str, tuple[Tool, str]]


def describe(
    call: Event, name: str, given: Mapping[str, Any], tools: Tools, bulky: frozenset[str]
) -> None:
    """Give a call its kind, subject and arguments, less the `bulky` ones."""
    other: Tool = "mcp" if name.startswith("mcp__") else "other"
    call.tool, subject = tools.get(name, (other, ""))
    call.name = content.label(name, 120)
    about = given.get(subject)
    if call.tool == "shell" and isinstance(about, str):
        call.text = content.command_line(about)
    else:
        call.text = content.label(about)
    call.arguments = content.arguments_of(given, bulky | {subject})
