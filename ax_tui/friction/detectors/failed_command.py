"""A shell command that failed, and the change that fixed it."""

from collections.abc import Iterator

import msgspec

from ax_tui.core.events import Event
from ax_tui.core.findings import Draft, Friction, Witnessed, fixes_by_support, witnesses
from ax_tui.core.text import code
from ax_tui.friction import command_lessons
from ax_tui.friction import commands as cmd
from ax_tui.friction.bypass import without_bypasses
from ax_tui.friction.changes import Change, with_values
from ax_tui.friction.command_lessons import Failure
from ax_tui.friction.diagnosis import MISUSE, Diagnosis
from ax_tui.friction.repairs import Repair, find_repair
from ax_tui.friction.timeline import Timeline, tokens_of
from ax_tui.rules.shell import Command

NAME = "failed_command"
MAX_WASTED_CALLS = 6


def detect(timeline: Timeline) -> Iterator[Friction]:
    for position, call in enumerate(timeline.calls):
        if (call.output or call.outcome == "failed") and (diagnosis := timeline.diagnosis(call)):
            teaches = diagnosis.symptom not in ("work", "unclear") and len(diagnosis.signature) > 5
            repair = find_repair(timeline, position, diagnosis) if teaches else None
            if diagnosis.symptom == "unmatched_glob":  # The shell's message leaves no doubt.
                repair = _quoted(diagnosis, position + 1)
            yield _friction(timeline, position, diagnosis, repair, teaches)


def _quoted(diagnosis: Diagnosis, position: int) -> Repair:
    wrong = diagnosis.suspects[0]
    culprits = (diagnosis.subject, f"={diagnosis.subject}")
    typed = [f"'{word}'" if word in culprits else word for word in wrong.typed]
    return Repair(Change("quoting"), wrong, Command(wrong.argv, typed, {}, "", ""), position)


def _friction(
    timeline: Timeline, position: int, diagnosis: Diagnosis, repair: Repair | None, teaches: bool
) -> Friction:
    call = timeline.calls[position]
    wrong = repair.wrong if repair else diagnosis.suspects[0]
    shown = cmd.shown(wrong, timeline.cwd)
    friction = Friction(NAME, "", call.key, call.at, _problem(call, shown, diagnosis))
    wasted = timeline.calls[position : repair.position if repair else position + 1][
        :MAX_WASTED_CALLS
    ]
    friction.wasted_calls, friction.wasted_tokens = len(wasted), tokens_of(wasted)
    if not teaches:
        return friction
    failure = Failure.of(wrong, diagnosis, cmd.shown(without_bypasses(wrong), timeline.cwd))
    if repair:
        new = tuple(map(timeline.relative, repair.change.new))
        failure.change = msgspec.structs.replace(repair.change, new=new)
        failure.right = cmd.shown(without_bypasses(repair.right), timeline.cwd)
        failure.values = with_values(repair.change, repair.right)
        friction.fix = failure.change.key
        friction.remedy = (
            "" if diagnosis.symptom == "unmatched_glob" else command_lessons.remedy(failure)
        )
        friction.advice = command_lessons.advice(failure)
    friction.cause, friction.detail = failure.cause, msgspec.to_builtins(failure)
    return friction


def _problem(call: Event, shown: str, diagnosis: Diagnosis) -> str:
    if diagnosis.symptom == "missing_program":
        return f"{code(diagnosis.subject)} was not found"
    if diagnosis.symptom == "unclear":
        return f"{code(shown)} exited with code {call.exit_code or 1}"
    if diagnosis.line:
        return f"{code(shown)} failed with {code(diagnosis.line)}"
    return f"{code(shown)} failed with no message"


def draft(seen: list[Witnessed]) -> Draft | None:
    fixes = fixes_by_support(seen)
    if not fixes or witnesses(seen) < 2:
        return None
    failures = [msgspec.convert(each.friction.detail, Failure) for each in seen]
    cures = [
        [each for each in failures if each.change and each.change.key == fix] for fix, _ in fixes
    ]
    # When the error itself says what was wrong, seeing the fix once is enough to trust it.
    is_plain = failures[0].symptom in MISUSE or (
        witnesses(seen) >= 3 and fixes[0][0].startswith(("start:", "file:", "options:-"))
    )
    # A glob with no match is often just a wrong guess at a path, which quoting would not cure.
    if (fixes[0][1] < 2 and not is_plain) or (
        failures[0].marks == ("*[*]*",) and failures[0].start != ("find",)
    ):
        return None
    others = [
        cure[0]
        for cure, (_, support) in zip(cures[1:], fixes[1:], strict=True)
        if support >= max(2, fixes[0][1] / 4)
    ]
    return command_lessons.draft(failures, cures[0], others[:1])
