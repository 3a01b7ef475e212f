"""Compiler, linter and test errors in a call's output, by code and file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell import commands as cmd
from ax_tui.core.text import one_line
from ax_tui.history.session.timeline import Timeline

MAX_PER_CALL = 20
FAILED_TEST = "failed test"
_FILE = r"(?P<file>[\w@./\\$()\[\]-]{1,240}\.[A-Za-z]{1,6})"
_AT = rf"(?<![^\s:]){_FILE}(?::\d+(?::\d+)?|\(\d+,\d+\))"
_CODE = r"(?P<code>[A-Z]{1,5}\d{3,5})"
_PLACE = r"\.[A-Za-z]{1,6}[:(]\d[\d:,)]* "
# A pattern that is quick to rule out, and the shape. The most specific come first, and each place is read once.
_SHAPES = (
    (_PLACE, rf"{_AT}(?::| -) (?:error:? )?{_CODE}:? (?P<message>.+)"),
    ("--> ", rf"^(?:error\[)?{_CODE}(?:\]:)? (?P<message>.+)\n\s*--> {_FILE}"),
    ("--> ", rf"^error: (?P<message>.+)\n\s*--> {_FILE}"),
    (_PLACE, rf"{_AT}: (?:error: )?(?P<message>.+?) +[\[(](?P<code>[a-z][\w/-]{{2,40}})[\])]$"),
    (
        _PLACE,
        rf"{_AT}:? (?:[CWEF]: (?:\[\w+\] )?)?(?P<code>[A-Za-z]+/[\w/]+):? (?P<message>[^━\n]*)",
    ),
    (": error: -", rf"{_AT}: error: -\[(?P<test>[^\]\n]+)"),
    ("error: ", rf"{_AT}: (?:fatal )?error: (?P<message>.+)"),
    (r"\.go:", r"^\s*(?P<file>[\w./-]{1,240}\.go):\d+:\d+: (?P<message>.+)"),
    ("FAIL", rf"^\s*(?:FAILED|FAIL) +{_FILE}(?:::| > |$)(?P<test>.*)"),
    ("--- FAIL", r"^\s*--- FAIL: (?P<test>\S+).*(?:\n\s+(?P<file>\w+\.go):)?"),
    ("panicked at", rf"^thread '(?P<test>\S+::\S+)'.* panicked at {_FILE}"),
    (r"\(fail\)", r"^\(fail\) (?P<test>.+)"),
)
_PATTERNS = [(lazy(hint), lazy(shape, re.MULTILINE)) for hint, shape in _SHAPES]
_LISTED_UNDER_A_FILE = re.compile(
    rf"^{_FILE}$|^ +\d+:\d+ +error +(?P<message>.+?) {{2,}}(?P<code>[@\w/-]+)$", re.MULTILINE
)
_NAMES = re.compile(r"([`'\"]).*?\1|\S*[A-Z_.\d]\S*")


class Diagnostic(NamedTuple):
    event: int
    code: str
    file: str
    message: str


def diagnostics_in(timeline: Timeline) -> Iterator[Diagnostic]:
    for call in timeline.calls:
        if call.tool != "shell" or not call.output:
            continue
        commands = timeline.commands(call)
        # A file that is only being shown may quote any error.
        is_check = any(map(cmd.is_verification, commands))
        if is_check or (call.outcome == "failed" and not all(map(cmd.is_look_around, commands))):
            found = {
                (code, timeline.in_project(file, call.cwd) or file if file else ""): message
                for code, file, message in _read(call.output)
            }
            for (code, file), message in list(found.items())[:MAX_PER_CALL]:
                yield Diagnostic(call.key, code, file, one_line(message, 160))


def _read(output: str) -> Iterator[tuple[str, str, str]]:
    read_to: set[int] = set()
    for hint, shape in _PATTERNS:
        for found in shape.finditer(output) if hint.search(output) else ():
            if (line := output.rfind("\n", 0, found.end() - 1)) in read_to:
                continue
            read_to.add(line)
            parts = found.groupdict("")
            if "test" in parts:
                yield FAILED_TEST, parts.get("file", ""), parts["test"]
            else:
                yield (
                    parts.get("code") or _in_words(parts["message"]),
                    parts["file"],
                    parts["message"],
                )
    file = ""
    for found in _LISTED_UNDER_A_FILE.finditer(output) if "  error  " in output else ():
        file = found["file"] or file
        if found["code"]:
            yield found["code"], file, found["message"]


def _in_words(message: str) -> str:
    """For a tool with no codes: the message without the names in it."""
    message = message[:1].lower() + message[1:].partition(":")[0]
    return " ".join(_NAMES.sub("…", message).split()[:6])
