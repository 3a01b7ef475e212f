"""A write that could not be made, printed so that ingest can take it from the transcript.

Codex's sandbox makes the home folder read-only for the commands that the agent runs.
"""

import base64
import re
import zlib
from typing import TypeVar

import msgspec

from ax_tui.core.errors import AxError
from ax_tui.core.events import Event
from ax_tui.core.shell import parser as shell

Content = TypeVar("Content", bound=msgspec.Struct)

MARK = "ax-receipt:"
MAX_LENGTH = 24_000  # The clients cut longer output.
MAX_CONTENT_BYTES = 1 << 20
_RECEIPT = re.compile(rf"{MARK}[A-Z2-7]+=*\.")


def issue(content: msgspec.Struct) -> str:
    """Base 32 survives JSON escaping, and cannot spell anything that redaction would mask."""
    receipt = f"{MARK}{base64.b32encode(zlib.compress(msgspec.json.encode(content))).decode()}."
    if len(receipt) > MAX_LENGTH:
        raise AxError("This is too long to deliver from inside a sandbox. Send less at a time.")
    return receipt


def content_of(call: Event, shape: type[Content]) -> Content | None:
    """Readers keep a receipt as a call's whole output. None for any other call, or a damaged receipt."""
    if not (call.output.startswith(MARK) and printed_by(call.text, call.output)):
        return None
    try:
        packed = base64.b32decode(call.output.removeprefix(MARK).removesuffix("."))
        content = zlib.decompressobj().decompress(packed, MAX_CONTENT_BYTES)
        return msgspec.json.decode(content, type=shape)
    except (ValueError, zlib.error):
        return None


def explained(receipt: str, command: str) -> str:
    return (
        "ax's folder is read-only here, so ax will take this from the output. That works only if no "
        f"other command in this call can print: if one can, run `{command}` again by itself.\n{receipt}"
    )


def defused(content: bytes | None) -> bytes | None:
    """For a file that such a command shows, so that the file cannot pass off a receipt as ax's."""
    return content and content.replace(MARK.encode(), MARK.replace(":", " ").encode())


def printed_by(command_line: str, output: str) -> str | None:
    """The receipt, only if nothing but a command of ax that issues one can have printed it."""
    commands = shell.parse(command_line)
    if any(command.argv == ["cat"] for command in commands) and "<<" not in command_line:
        return None  # With no heredoc, it is passing on a file or another command's output.
    printers = [
        command
        for command in commands
        if command.then != "|" and not _prints_only_what_is_typed(command)
    ]
    if len(printers) != 1 or MARK in command_line or not _issues_one(printers[0].argv):
        return None
    found = _RECEIPT.search(output)
    return found[0] if found and len(found[0]) <= MAX_LENGTH else None


def _prints_only_what_is_typed(command: shell.Command) -> bool:
    return command.argv == ["cat"] or command.argv[0] in ("echo", "printf")


def _issues_one(argv: list[str]) -> bool:
    arguments = ax_arguments(argv)
    saves_a_retro = arguments[:1] == ["retro"] and {"show", "list", "write"}.isdisjoint(arguments)
    reports = arguments[:1] in (["aar"], ["flag"], ["oops"], ["incident"])
    return saves_a_retro or reports or arguments[:2] == ["reflect", "submit"]


def ax_arguments(argv: list[str]) -> list[str]:
    """What a command passes to ax, however it starts it. Nothing, if it does not run ax."""
    for index, word in enumerate(argv[:4]):
        is_run = index == 0 or argv[index - 1] in ("run", "uvx", "-m")
        if is_run and word.rpartition("/")[2] in ("ax", "axctl", "ax_tui"):
            return argv[index + 1 :]
    return []
