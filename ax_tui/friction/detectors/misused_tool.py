"""A tool other than the shell that was called wrongly: a bad parameter, path, address or skill."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from ax_tui.core.events import Event
from ax_tui.core.findings import Draft, Friction, Phrase, Witnessed, fixes_by_support, witnesses
from ax_tui.core.text import code, series
from ax_tui.friction import commands as cmd
from ax_tui.friction import routines
from ax_tui.friction.diagnosis import signature_of
from ax_tui.friction.timeline import Timeline, tokens_of
from ax_tui.friction.wording import check_of, literal, slug

NAME = "misused_tool"
CALLS_AHEAD = 6
# The client's own guards, whose message already gives the remedy.
_ROUTINE_REFUSAL = re.compile(
    r"not been read|modified|matches of the string|No changes to|exceeds maximum"
    r"|to replace not found|verification failed"
)
_MISSING_SKILL = re.compile(r"Unknown skill|[Ss]kill .* not found")
_MISSING_FILE = re.compile(r"does not exist|No such file|ENOENT")


class Misuse(Struct):
    instruction: str
    tool: str
    line: str
    signature: str


def detect(timeline: Timeline) -> Iterator[Friction]:
    for position, call in enumerate(timeline.calls):
        if call.outcome != "failed" or call.tool == "shell":
            continue
        line = _error_line(call, timeline)
        target = timeline.relative(call.text.partition("\n")[0])
        what = f"{call.name} on {code(target, 60)}" if target else call.name
        problem = f"{what} failed with {code(line)}" if line else f"{what} failed"
        friction = Friction(NAME, "", call.key, call.at, problem, wasted_tokens=tokens_of([call]))
        later = [
            each
            for each in timeline.calls[position + 1 :][:CALLS_AHEAD]
            if timeline.succeeded(each)
        ]
        if call.tool == "skill" and _MISSING_SKILL.search(line):
            job = call.text.rpartition(":")[2].replace("-", " ")
            episode = routines.episode_after(timeline, timeline.events.index(call), job)
            episode.skill = call.text
            friction.phrase, friction.detail = Phrase("request", job), msgspec.to_builtins(episode)
        elif line and not _ROUTINE_REFUSAL.search(line):
            _teach(friction, timeline, call, line, later)
        yield friction


def _error_line(call: Event, timeline: Timeline) -> str:
    lines = call.output.strip().replace(timeline.cwd + "/", "").splitlines() or [""]
    # A line that ends in a colon only announces the cause.
    return (lines[1] if lines[0].endswith(":") and lines[1:] else lines[0]).partition(" Note: ")[0]


def _teach(
    friction: Friction, timeline: Timeline, call: Event, line: str, later: list[Event]
) -> None:
    subject = ""
    if call.tool == "web":
        subject, instruction = _host(call.text), _other_address(timeline, call, later)
    elif call.tool in ("read", "search") and _MISSING_FILE.search(line):
        subject = timeline.relative(str((call.arguments or {}).get("path", call.text)))
        instruction = _other_path(timeline, subject, later)
    else:
        instruction = _other_arguments(call, line, later)
    signature = signature_of(line)
    friction.cause = f"tool:{call.name}:{subject}:{signature}"
    friction.detail = msgspec.to_builtins(Misuse(instruction, call.name, line, signature))
    if instruction:
        friction.fix = friction.advice = instruction
        friction.remedy = "a changed call worked"


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _other_address(timeline: Timeline, call: Event, later: list[Event]) -> str:
    """The same page, known by a part of its path, fetched another way."""
    parts = [part for part in call.text.split("/")[3:] if len(part) > 3]
    for each in later:
        if not (_host(call.text) and any(part in each.text for part in parts)):
            continue
        if each.tool == "web" and _host(each.text) not in ("", _host(call.text)):
            return f"Fetch from {code(_host(each.text))}, not from {code(_host(call.text))}"
        for command in timeline.commands(each)[:1]:
            return f"Read {code(_host(call.text))} with {code(' '.join(cmd.head(command)))}, not with {call.name}"
    return ""


def _other_path(timeline: Timeline, missing: str, later: list[Event]) -> str:
    stem = posixpath.basename(missing).partition(".")[0]
    paths = (timeline.relative(each.text) for each in later if each.tool == "read")
    found = next(
        (
            each
            for each in paths
            if each != missing and posixpath.basename(each).partition(".")[0] == stem
        ),
        "",
    )
    return (
        f"Read {code(found)}, as there is no {code(missing)}"
        if found and missing[:1] != "/"
        else ""
    )


def _other_arguments(call: Event, line: str, later: list[Event]) -> str:
    """Only an argument that the error names, or whose value it quotes, can be the cause."""
    retry = next((each for each in later if each.name == call.name), None)
    if retry is None:
        return ""
    old, new, said, tool = call.arguments or {}, retry.arguments or {}, call.output, code(call.name)
    named = [key for key in {**old, **new} if re.search(rf"\b{re.escape(key)}\b", said)]
    named += [
        key
        for key, value in old.items()
        if isinstance(value, str) and 2 < len(value) < 60 and value in line
    ]
    dropped = [code(key) for key in dict.fromkeys(named) if key not in new]
    added = [code(key) for key in dict.fromkeys(named) if key not in old]
    if added:
        return f"Pass {series(added)} to {tool}" + (f", not {series(dropped)}" if dropped else "")
    if dropped:
        return f"Call {tool} without {series(dropped)}"
    for key in named:
        if type(old[key]) is not type(new[key]):
            return f"Give {code(key)} of {tool} as {'text' if isinstance(new[key], str) else 'a number or a boolean'}"
        if old[key] != new[key] and len(str(new[key])) < 40:
            return f"Call {tool} with {code(key)} set to {code(str(new[key]))}, not {code(str(old[key]))}"
    return ""


def draft(seen: list[Witnessed]) -> Draft | None:
    fixes = fixes_by_support(seen)
    if not fixes or witnesses(seen) < 2 or (fixes[0][1] < 2 and witnesses(seen) < 3):
        return None
    misuse = next(
        msgspec.convert(e.friction.detail, Misuse) for e in seen if e.friction.fix == fixes[0][0]
    )
    when = {"name": literal(misuse.tool)}
    return Draft(
        title=misuse.instruction,
        text=f"{misuse.instruction}. The other way fails with {code(misuse.line, 130)}.",
        name=slug("when calling", misuse.tool),
        when=f"before calling {code(misuse.tool)}",
        steps=[
            f"{misuse.instruction}.",
            f"Check that the result does not say {code(misuse.line, 130)}.",
        ],
        check=check_of(when, {"error": misuse.signature}) if misuse.signature else None,
        symptom=misuse.signature,
        about_machine=misuse.instruction.startswith(("Pass ", "Give ", "Call ", "Fetch ")),
    )
