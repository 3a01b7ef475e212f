"""Follow a failure to where the same job next ran, and record what came in between."""

import posixpath
import re
from typing import Literal

from msgspec import Struct

from ax_tui.core.events import Event
from ax_tui.core.findings import Change
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.bypass import bypasses, destroys
from ax_tui.core.shell.parser import Command
from ax_tui.history.session.diagnosis import MISUSE, Diagnosis
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.friction.changes import compare, swapped_filter

CALLS_AHEAD = 40
SHELL_CALLS_AHEAD = 10
MAX_STEPS = 4
MAX_STEP_LENGTH = 100

Ending = Literal["", "retry", "edit", "again"]


class Recovery(Struct, frozen=True):
    """`right` is the command that did the job, and `position` its call's index in `Timeline.calls`."""

    wrong: Command
    right: Command | None = None
    position: int = 0
    changes: list[Change] = []
    ending: Ending = ""


def after(timeline: Timeline, position: int, diagnosis: Diagnosis) -> Recovery:
    """The same command again settles it. Failing that, the first other spelling of it that worked."""
    if diagnosis.symptom in ("unclear", "network"):
        return Recovery(diagnosis.suspects[0])
    failed, suspects = timeline.calls[position], diagnosis.suspects[:3]
    jobs = [cmd.head(command) for command in timeline.commands(failed)]
    steps: list[Command] = []
    respelt: Recovery | None = None
    has_edited, shell_calls = False, 0
    for index in range(position + 1, min(position + CALLS_AHEAD, len(timeline.calls))):
        call = timeline.calls[index]
        has_edited |= (
            call.tool == "edit" and call.outcome == "ok" and diagnosis.symptom not in MISUSE
        )
        if call.tool != "shell" or call.outcome not in ("ok", "failed"):
            continue
        if (shell_calls := shell_calls + 1) > SHELL_CALLS_AHEAD:
            break
        for right in timeline.commands(call):
            for wrong in suspects:
                change = _change(timeline, failed, wrong, call, right, diagnosis)
                if change and not _is_fair(wrong, right):
                    change = None
                if not (change or wrong.argv == right.argv):
                    continue
                got_past = _got_past(timeline, call, right, diagnosis)
                if change and got_past and not (respelt or has_edited):
                    respelt = Recovery(wrong, right, index, [change])
                elif not change and wrong.argv == right.argv and wrong is suspects[0]:
                    if respelt and not got_past:
                        return respelt
                    if has_edited and got_past:
                        return Recovery(wrong, right, index, ending="edit")
                    if got_past or (steps and not has_edited):
                        changes = _steps(timeline, steps, position, index)
                        # A tool that was missing and then was not has been installed.
                        if respelt and not (changes and diagnosis.symptom in MISUSE):
                            return respelt
                        ending: Ending = "again" if not got_past else "" if changes else "retry"
                        return Recovery(wrong, right, index, changes, ending)
            is_another_job = cmd.head(right) not in jobs and not (
                respelt and respelt.right is right
            )
            if is_another_job and _may_prepare(right) and timeline.succeeded(call):
                steps.append(right)
        if respelt and respelt.changes[0].kind != "start":
            break
    return respelt or Recovery(suspects[0])


def _is_fair(wrong: Command, right: Command) -> bool:
    """Asking for help is no way to do the job, and nor is going round a safeguard."""
    return not (
        cmd.asks_for_help(right)
        or bypasses(right) - bypasses(wrong)
        or destroys(right) > destroys(wrong)
    )


def _change(
    timeline: Timeline,
    failed: Event,
    wrong: Command,
    call: Event,
    right: Command,
    diagnosis: Diagnosis,
) -> Change | None:
    if diagnosis.symptom == "unmatched_glob":
        word = next(
            (word for word in wrong.argv if word.lstrip("=") == diagnosis.subject.lstrip("=")), ""
        )
        return Change("quoting") if word in right.argv and word not in right.typed else None
    if diagnosis.symptom not in MISUSE and call.is_escalated and not failed.is_escalated:
        is_blocked = diagnosis.symptom == "blocked" and cmd.head(wrong) == cmd.head(right)
        return Change("escalation") if is_blocked or wrong.argv == right.argv else None
    if diagnosis.symptom == "bad_option" and (
        swapped := swapped_filter(timeline.commands(failed), wrong, timeline.commands(call), right)
    ):
        return swapped
    change = compare(wrong, right, diagnosis)
    if change is None and wrong.argv == right.argv and diagnosis.symptom != "work":
        before, now = (
            timeline.in_project(posixpath.join(".", each.folder), own.cwd)
            for each, own in ((wrong, failed), (right, call))
        )
        if now is not None and before != now:
            return Change("folder", new=(now or ".",))
    return change


def _got_past(timeline: Timeline, call: Event, command: Command, before: Diagnosis) -> bool:
    """Whether the command escaped the earlier error. It may still fail for another reason."""
    now = timeline.diagnosis(call)
    if now is None:
        return call.outcome == "ok"
    if now.signature == before.signature:
        return False
    commands = timeline.commands(call)
    if len(now.suspects) == 1 and now.suspects[0] in commands[commands.index(command) + 1 :]:
        return True
    return now.symptom == "work" != before.symptom and command in now.suspects


def _may_prepare(command: Command) -> bool:
    return cmd.activates(command) or (cmd.is_a_step(command) and not cmd.is_look_around(command))


def _steps(timeline: Timeline, steps: list[Command], first: int, last: int) -> list[Change]:
    """Each with the chance that as many calls from elsewhere in the session would hold it."""
    typed = list(dict.fromkeys(tuple(command.typed) for command in steps))
    if len(typed) > MAX_STEPS or any(bypasses(command) or destroys(command) for command in steps):
        return []
    shells = [(n, call.text) for n, call in enumerate(timeline.calls) if call.tool == "shell"]
    elsewhere = [text for n, text in shells if not first <= n <= last]
    draws, found = len(shells) - len(elsewhere) - 1, []
    for words in typed:
        if len(line := " ".join(words)) <= MAX_STEP_LENGTH:
            rate = sum(line in text for text in elsewhere) / max(1, len(elsewhere))
            found.append(Change("step", new=words, chance=round(1 - (1 - rate) ** draws, 2)))
    return found


def worked_again(timeline: Timeline, position: int) -> int:
    """For a tool other than the shell: the key of its next call on the same thing that worked, or 0."""
    call = timeline.calls[position]
    later = timeline.calls[position + 1 : position + 1 + SHELL_CALLS_AHEAD]
    same = (each for each in later if (each.name, each.text) == (call.name, call.text))
    return next((each.key for each in same if each.outcome == "ok"), 0)


def dropped_arguments(timeline: Timeline, position: int) -> list[Change]:
    """For a tool other than the shell: the arguments that its error names, and its next call did without."""
    call = timeline.calls[position]
    later = timeline.calls[position + 1 : position + 1 + SHELL_CALLS_AHEAD]
    retry = next((event for event in later if event.name == call.name), None)
    if retry is None or retry.outcome != "ok" or retry.text != call.text:
        return []
    old, new = call.arguments or {}, retry.arguments or {}
    dropped = tuple(
        name
        for name in old
        if name not in new and re.search(rf"\b{re.escape(name)}\b", call.output)
    )
    return [Change("argument", dropped)] if dropped and new.keys() <= old.keys() else []
