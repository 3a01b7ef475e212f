"""Read the outcome of a call from the many shapes that Codex has given its output."""

import json
import re
from typing import NamedTuple

from ax_tui.core.events import Outcome
from ax_tui.core.lazy_regex import lazy

_HEADER = lazy(
    r"(?:Command: (?:.*\n)+?(?=Chunk ID: ))?(?:Chunk ID: \w+\n)?(?:Exit code: (?P<old>-?\d{1,10})\n)?"
    r"Wall time:? [^\n]*\n"
    r"(?:Process exited with code (?P<code>-?\d{1,10})\n"
    r"|Process running with session ID (?P<process>\d+)\n)?"
    r"(?:(?:Original token count|Total output lines): \d+\n)*Output:\n?"
)
_SCRIPT = lazy(
    r"Script (?P<state>completed|failed|terminated|running with cell ID (?P<cell>\w+))"
    r"(?:\nWall time[^\n]*\nOutput:\n?)?"
)
_PRINTED_PROCESS = lazy(r"(?:SESSION\w*|session_?(?:id)?)\W{1,4}(\d{3,})\W*\Z")
_REFUSALS: tuple[tuple[Outcome, re.Pattern[str]], ...] = (
    ("interrupted", lazy(r"(?:Wall time[^\n]*\n)?aborted(?: by user|$)")),
    ("rejected", lazy(r"[^\n]{0,200}(?:rejected by user|user (?:cancelled|rejected) MCP)")),
    (
        "denied",
        lazy(
            r"[^\n]{0,200}(?:blocked by PreToolUse hook|MCP tool call cancelled|blocked by policy"
            r"|rejected due to unacceptable risk|approval policy is|rejected: (?:policy|writing))"
        ),
    ),
)
_FAILED = lazy(
    r"[\w/ ]{1,40} failed\b|failed (?:to|in) |patch rejected|cannot |unsupported call|[Ee]rror\b"
    r"|execution error|tool call error"
)


class Result(NamedTuple):
    """`process` is set while the command still runs, and a later poll will bring the rest."""

    outcome: Outcome
    text: str
    exit_code: int | None = None
    process: str | None = None


class ScriptOutput(NamedTuple):
    """`cell` is set while the script still runs. `error` is what it threw."""

    parts: list[str]
    cell: str | None
    error: Result | None


def refusal(text: str) -> Outcome | None:
    return next((outcome for outcome, pattern in _REFUSALS if pattern.match(text)), None)


def result_of(text: str) -> Result:
    """The result of a direct call."""
    if header := _HEADER.match(text):
        body, code = text[header.end() :], header["code"] or header["old"]
        if code is None and not header["process"]:
            return Result(refusal(body.lstrip()) or "ok", body)
        return _ended(body, code and int(code), header["process"])
    if text.startswith('{"output"') and (fields := _object(text)):
        metadata = fields.get("metadata")
        code = metadata.get("exit_code") if isinstance(metadata, dict) else None
        return _ended(str(fields["output"]), code, None)
    return Result(refusal(text) or ("failed" if _FAILED.match(text) else "ok"), text)


def script_output(parts: list[str]) -> ScriptOutput:
    header = _SCRIPT.match(parts[0]) if parts else None
    if not header:
        result = result_of("\n".join(parts))
        return ScriptOutput(parts, None, None if result.outcome == "ok" else result)
    printed = [part for part in [parts[0][header.end() :], *parts[1:]] if part]
    if header["state"] != "failed":
        return ScriptOutput(printed, header["cell"], None)
    before, _, thrown = "\n".join(printed).rpartition("Script error:\n")
    return ScriptOutput(
        [before] if before else [], None, Result(refusal(thrown) or "failed", thrown)
    )


def printed_results(parts: list[str], calls: int) -> list[Result]:
    """Share out what a script printed among its calls, as far as the print allows."""
    objects = [_object(part) if part.startswith(('{"', "{\n")) else None for part in parts]
    records = [each for each in objects if each and ("chunk_id" in each or "exit_code" in each)]
    if calls == 1 and len(records) == 1:
        loose = [part for part, each in zip(parts, objects, strict=True) if each is not records[0]]
        return [_from_record(records[0], "\n".join(loose))]
    if len(records) == calls:
        return [_from_record(record, "") for record in records]
    texts = parts if len(parts) == calls else ["\n".join(parts)] * calls
    return [_from_print(text) for text in texts]


def _from_record(record: dict[str, object], loose: str) -> Result:
    process = record.get("session_id")
    text = str(record.get("output") or "") + loose
    return _ended(text, record.get("exit_code"), str(process) if process else None)


def _from_print(text: str) -> Result:
    if text.startswith(('{"', "{\n")):  # Errors are found by line, and JSON hides the lines.
        text = text.replace("\\n", "\n").replace('":"', '":\n').replace('\\"', '"')
    process = _PRINTED_PROCESS.search(text[-80:])
    return Result("ok", text, None, process[1] if process else None)


def _ended(text: str, code: object, process: str | None) -> Result:
    if not isinstance(code, int):
        return Result("ok", text, None, process)
    return Result("failed" if code else "ok", text, code)


def _object(text: str) -> dict[str, object] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
