"""A write that could not be made, printed so that ingest can take it from the transcript.

Codex's sandbox makes the home folder read-only for the commands that the agent runs.
"""

import base64
import re

from ax_tui.rules import shell

MARK = "ax-receipt:"
MAX_LENGTH = 24_000  # The clients cut longer output.
_RECEIPT = re.compile(rf"{MARK}[A-Z2-7]+=*\.")


def issue(content: bytes) -> str:
    """Base 32 survives JSON escaping, and cannot spell anything that redaction would mask."""
    return f"{MARK}{base64.b32encode(content).decode()}."


def content_of(receipt: str) -> bytes:
    """Raises ValueError if it was damaged."""
    return base64.b32decode(receipt.removeprefix(MARK).removesuffix("."))


def printed_by(command_line: str, output: str) -> str | None:
    """The receipt, only if nothing but `ax retro` can have printed it."""
    commands = shell.parse(command_line)
    if any(each.argv == ["cat"] for each in commands) and "<<" not in command_line:
        return None  # With no heredoc, it is passing on a file or another command's output.
    printers = [
        each for each in commands if each.then != "|" and not _prints_only_what_is_typed(each)
    ]
    if len(printers) != 1 or MARK in command_line or not _saves_a_retro(printers[0].argv):
        return None
    found = _RECEIPT.search(output)
    return found[0] if found and len(found[0]) <= MAX_LENGTH else None


def _prints_only_what_is_typed(command: shell.Command) -> bool:
    return command.argv == ["cat"] or command.argv[0] in ("echo", "printf")


def _saves_a_retro(argv: list[str]) -> bool:
    start = argv.index("retro") if "retro" in argv[1:5] else 0
    runner, program = argv[: start - 1], argv[start - 1].rpartition("/")[2]
    is_run = not runner or runner[-1] in ("run", "uvx", "-m")
    return (
        bool(start)
        and is_run
        and program in ("ax", "axctl", "ax_tui")
        and not {"show", "list", "write"} & set(argv)
    )
