"""A write that could not be made, printed so that ingest can take it from the transcript.

Codex's sandbox makes the home folder read-only for the commands that the agent runs.
"""

import base64
import re

from ax_tui.rules import shell

MARK = "ax-receipt:"
MAX_LENGTH = 24_000  # The clients cut longer output.
_RECEIPT = re.compile(rf"{MARK}[A-Z2-7]+=*\.")
_FEEDERS = ("cat", "echo", "printf")


def issue(content: bytes) -> str:
    """Base 32 survives JSON escaping, and cannot spell anything that redaction would mask."""
    return f"{MARK}{base64.b32encode(content).decode()}."


def content_of(receipt: str) -> bytes:
    """Raises ValueError if it was damaged."""
    return base64.b32decode(receipt.removeprefix(MARK).removesuffix("."))


def printed_by(command_line: str, output: str) -> str | None:
    """The receipt, only if nothing but `ax retro` can have printed it."""
    commands = shell.parse(command_line)
    printers = [each for each in commands if not (each.argv[0] in _FEEDERS and each.then == "|")]
    if len(printers) != 1 or printers[0] is not commands[-1]:
        return None
    program, *arguments = printers[0].argv
    saves = arguments[:1] == ["retro"] and not {"show", "list", "write"} & set(arguments)
    if program.rpartition("/")[2] not in ("ax", "axctl") or not saves or MARK in command_line:
        return None
    found = _RECEIPT.search(output)
    return found[0] if found and len(found[0]) <= MAX_LENGTH else None
