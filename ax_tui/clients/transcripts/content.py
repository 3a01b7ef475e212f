"""What is kept of prose, call arguments and output: redacted first, then bounded."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

from ax_tui.core import receipts
from ax_tui.core.clients import of_every_client
from ax_tui.core.events import Event, Outcome
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.multi_search import MultiSearch
from ax_tui.core.redaction import MASK, clean, is_a_secret_field
from ax_tui.core.text import clip, head_and_tail

# Far more than is kept, so that no secret is cut in two before it can be recognised.
_MARGIN = 20_000
# Enough for a name on the line before its value. What these open can go on for longer.
_LINE_MARGIN = 300
_OPENS_MANY_LINES = ("KEY-----", ": |", ": >", "Private-Lines", "INSERT INTO", "insert into")
_MAX_ARGUMENTS = 16
_INJECTED = re.compile(r"<([a-z]+(?:[-_][a-z]+)+|heartbeat|skill)(?: [^<>\n]*)?>")
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
# One client may replay what was said to another, so the words of all of them count.
_RELAYED = "|".join(map(re.escape, of_every_client(lambda each: each.transcripts.relay_openings)))
_HEADINGS = "|".join(
    map(re.escape, of_every_client(lambda each: each.transcripts.request_headings))
)
_RELAY = lazy(rf"(?:{_RELAYED})[^:\n]*:[ \t]*\r?\n")
_TEAMMATE = lazy(r"(?s)<((?:teammate|agent|cross-session)-message)(?: [^<>\n]*)?>.*?(?:</\1>|\Z)")
_REQUEST = lazy(f"## My request:|{_HEADINGS}")
# Codex's app and editor put what is attached under headings, before the request.
_WRAPPER = lazy(
    r"(?s)# (?:Files mentioned by the user|Context from my IDE setup|Selected text):"
    r"|# \w+ comments:(?=.*\n## (?:Comment \d+\r?\n|My request))"
    rf"|.*(?:{_HEADINGS})|(?:[#<].*\n)?## My request:"
)
_COMMENT = lazy(r"(?ms)^Comment:\r?\n(.*?)(?=^#|\Z)")
_IMAGE = lazy(r"<image name=[^<>\n]*>|</image>")
# Broad on purpose: output that passes is stored, and the detectors decide what it means.
_ERROR_HINTS = MultiSearch(
    (
        "error",
        "fatal:",
        "fail",
        "not found",
        "no such ",
        "err_",
        "unknown ",
        "unrecognized ",
        "unexpected ",
        "illegal ",
        "invalid ",
        "usage:",
        "denied",
        "not permitted",
        "cannot ",
        "can't ",
        "could not ",
        "no matches found",
        "no module named",
        "not recognized",
        "missing script",
    )
)
_WINDOW = 1200
_MAKES_COMMITS = re.compile(" (?:commit|cherry-pick|revert|merge )")
_SHA = re.compile(r"\b[0-9a-f]{7,64}\b")
_MAX_CAUSES = 6
_MAX_SHA_LINES = 12


def bounded(text: str, head: int, tail: int) -> str:
    if len(text) <= head + tail + 2 * _LINE_MARGIN:
        return head_and_tail(clean(text), head, tail)
    end, start = head + _MARGIN, len(text) - tail - _MARGIN
    if not any(line in text for line in _OPENS_MANY_LINES):
        line_end = text.find("\n", head + _LINE_MARGIN, end)
        line_start = text.rfind("\n", max(0, start), len(text) - tail - _LINE_MARGIN)
        near = head_and_tail(text, max(line_end, 0) or end, len(text) - max(start, line_start))
        if clean(near) == near:  # A mask would draw in text from the margin.
            return head_and_tail(near, head, tail)
    return head_and_tail(clean(head_and_tail(text, end, len(text) - start)), head, tail)


def prose(text: str) -> str:
    return bounded(text.strip(), 12_000, 4_000)


def command_line(text: str) -> str:
    return bounded(text, 3_000, 1_000)


def label(value: object, limit: int = 300) -> str:
    """A short field, such as a title or a path."""
    return _label(value[: limit + 2_000], limit) if isinstance(value, str) else ""


@lru_cache(maxsize=2048)  # Names, folders and paths come round again and again.
def _label(text: str, limit: int) -> str:
    return clip(clean(text), limit)


def own_words(text: str) -> str:
    """What is left of a user message without the blocks that a client or an editor added."""
    if "<system-reminder>" in text:
        text = _REMINDER.sub("", text)
    if _RELAY.match(text := text.strip()):
        return ""
    text = _IMAGE.sub("", _TEAMMATE.sub("", text)).strip()
    while opening := _INJECTED.match(text):
        _, closed, rest = text.partition(f"</{opening[1]}>")
        if not closed:
            break
        # Whatever follows a notification is the client's advice to the model.
        text = "" if "notification" in opening[1] else rest.strip()
    if not _WRAPPER.match(text):
        return text
    *attached, request = _REQUEST.split(text) if _REQUEST.search(text) else (text, "")
    comments = _COMMENT.findall("".join(attached).partition(" comments:")[2])
    return "\n".join(filter(None, map(str.strip, [*comments, request])))


def arguments_of(given: Mapping[str, Any], without: frozenset[str]) -> dict[str, Any] | None:
    kept: dict[str, Any] = {}
    for name, value in given.items():
        if name in without or value is None or len(kept) == _MAX_ARGUMENTS:
            continue
        if is_a_secret_field(name, given):
            value = MASK
        elif not isinstance(value, bool | int | float):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            value = label(text, 240)
        kept[label(name, 60)] = value
    return kept or None


def settle(call: Event, outcome: Outcome, output: str, exit_code: int | None = None) -> None:
    """Give a call its result, keeping the output only if it shows an error."""
    call.outcome = outcome
    call.exit_code = exit_code if exit_code is None or abs(exit_code) < 1 << 32 else 1
    call.output_size += len(output)
    if call.tool == "shell" and _MAKES_COMMITS.search(call.text):
        call.shas = _lines_with_shas(f"{call.shas}\n{head_and_tail(output, 20_000, 20_000)}")
    if outcome != "ok":
        call.output = _excerpt(f"{call.output}\n{output}".strip())
    elif receipts.MARK in output and (receipt := receipts.printed_by(call.text, output)):
        call.output = receipt
    elif call.tool == "shell" and _may_hide_failure(call) and _shows_error(output):
        call.output = bounded(f"{call.output}\n{output}".strip(), _WINDOW, _WINDOW)


def _lines_with_shas(output: str) -> str:
    """Git's own report of a new commit comes first, as a hook may print pages before it."""
    lines = sorted(dict.fromkeys(output.splitlines()), key=lambda line: line[:1] != "[")
    kept = islice((line for line in lines if _SHA.search(line, 0, 200)), _MAX_SHA_LINES)
    return "\n".join(clip(clean(line[:2_000]), 240) for line in kept)


def _may_hide_failure(call: Event) -> bool:
    """A pipe or a later command replaces the exit code, and some results carry none."""
    text = call.text
    return call.exit_code is None or "|" in text or ";" in text or "\n" in text


def _shows_error(output: str) -> bool:
    return bool(_ERROR_HINTS.among(head_and_tail(output, _WINDOW, _WINDOW)))


def _excerpt(output: str) -> str:
    """The head and the tail, and the first error lines between them, which are often the cause."""
    if len(output) <= 3 * _WINDOW:
        return clean(output)
    text = bounded(output, 40_000, 40_000)
    causes = [clip(line, 200) for line in _first_errors(text[_WINDOW:-_WINDOW])]
    ends = head_and_tail(text, _WINDOW, _WINDOW)
    return (
        "\n".join([ends[:_WINDOW], "…", *causes, "…", ends[-_WINDOW:]])
        if len(ends) > 2 * _WINDOW
        else ends
    )


def _first_errors(text: str) -> list[str]:
    """Whole lines only."""
    lines = text.split("\n")
    hinted = {number for own in _ERROR_HINTS.lines_in(text).values() for number in own}
    return [lines[number] for number in sorted(hinted - {0, len(lines) - 1})[:_MAX_CAUSES]]
