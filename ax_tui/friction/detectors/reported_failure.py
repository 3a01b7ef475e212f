"""A person comes back to say that something fails, or pastes the output that shows it."""

import re
from collections.abc import Iterator

from ax_tui.core.events import Event
from ax_tui.core.findings import Draft, Friction, Witnessed, fixes_by_support, witnesses
from ax_tui.core.patterns import lazy
from ax_tui.core.text import code, one_line
from ax_tui.core.words import without_links
from ax_tui.friction import commands as cmd
from ax_tui.friction import gates, symptoms
from ax_tui.friction.timeline import Timeline
from ax_tui.friction.wording import slug
from ax_tui.rules import shell

NAME = "reported_failure"
CALLS_AHEAD = 25
_COMPLAINS = lazy(
    r"\b(?:fix|fail\w*|errors?|broken|red|arregla|falla|fehl\w+|behebe|corrig\w+|échou\w+|falh\w+)\b|失敗|失败|エラー|直して|修复|修復|报错|錯誤",
    re.IGNORECASE,
)
_TYPED_COMMAND = lazy(r"^(?:\S{0,40} ){0,3}?[$❯➜%] +(\S.{0,200})$", re.MULTILINE)
_ERROR = lazy(r"^.{0,80}(?:\b[\w:]*(?:Error|Exception|ERROR)\b|\berror\b[: \[]).+$", re.MULTILINE)
_WHAT = {
    "lint": "lint errors",
    "format": "formatting",
    "types": "type errors",
    "tests": "failing tests",
    "build": "a broken build",
}


def detect(timeline: Timeline) -> Iterator[Friction]:
    position, has_edited = 0, False
    for event in timeline.events:
        position += event.kind == "call"
        has_edited |= event.tool == "edit"
        if event.kind == "prompt" and (
            friction := _reported(timeline, event, position, has_edited)
        ):
            yield friction


def _reported(
    timeline: Timeline, prompt: Event, position: int, has_edited: bool
) -> Friction | None:
    text = prompt.text[:3000]
    pasted = _pasted_error(text) if text.count("\n") >= 2 else ""
    if not (pasted or (len(text) < 200 and _COMPLAINS.search(text))):
        return None
    typed = [
        each
        for line in _TYPED_COMMAND.findall(text)[:1]
        for each in shell.parse(line)[:1]
        if gates.kind_of(each)
    ]
    kind = (
        gates.kind_of(typed[0])
        if typed
        else next(
            (k for k, hint in gates.KINDS.items() if hint.search(without_links(text)[:120])), None
        )
    )
    said = (
        f"pasted a failure: {code(pasted)}"
        if pasted
        else f"came back with: “{one_line(text, 140)}”"
    )
    friction = Friction(
        NAME, "", prompt.key, prompt.at, f"The user {said}", origin="person", wasted_calls=4
    )
    # Asking for a red test to be fixed is ordinary work, unless the agent has just broken it.
    if kind is None or (kind in ("tests", "build") and not has_edited):
        return friction if pasted and has_edited else None
    ran = (
        each for call in timeline.calls[position:][:CALLS_AHEAD] for each in timeline.commands(call)
    )
    gate = next((each for each in ran if gates.kind_of(each) == kind), next(iter(typed), None))
    friction.cause, friction.detail = f"reported:{kind}", {"kind": kind}
    if gate:
        friction.fix = " ".join(cmd.head(gate))
        friction.advice = f"Run {code(friction.fix)} before saying that the work is done"
    return friction


def _pasted_error(text: str) -> str:
    found = [line for _, _, line in symptoms.find(text)] or _ERROR.findall(text)
    return one_line(found[0], 120) if found else ""


def draft(seen: list[Witnessed]) -> Draft | None:
    kind, fixes = seen[0].friction.detail["kind"], fixes_by_support(seen)
    if not fixes or witnesses(seen) < (3 if kind in ("tests", "build") else 2):
        return None
    gate = fixes[0][0]
    instruction = f"Run {code(gate)} before saying that the work is done"
    return Draft(
        title=instruction,
        text=f"{instruction}, and fix what it reports. The user keeps having to come back about {_WHAT[kind]}.",
        name=slug("before finishing run", gate),
        when="after editing files, before committing or saying that the work is done",
        steps=[
            f"Run {code(gate)}.",
            "Fix each thing that it reports, without silencing it.",
            "Run it again until it passes.",
        ],
        check=gates.before_commit(gate.split()),
        prefer=gate,
    )
