"""Look ahead from a failure for the change that fixed it: not a retry, a look or a bypass."""

import posixpath
import re

from msgspec import Struct

from ax_tui.core.events import Event
from ax_tui.friction import commands as cmd
from ax_tui.friction.bypass import bypasses, destroys, is_a_safeguard
from ax_tui.friction.changes import Change, compare
from ax_tui.friction.diagnosis import MISUSE, Diagnosis
from ax_tui.friction.timeline import Timeline
from ax_tui.rules.shell import Command

SHELL_CALLS_AHEAD = 10
# A different command counts as a substitute only if it comes this soon.
SUBSTITUTE_WITHIN = 3
_PREPARES = re.compile(
    r"install|sync|\bci\b|build|compile|gen|proto|migrate|prepare|setup|bootstrap|init|fetch|pull"
    r"|deps|tidy|download|restore|vendor|trust|\bup\b|start|login|^make \w"
)
_PLAIN_VIEWERS = frozenset("cat head tail wc sed grep rg ls echo awk nl sort cut tr".split())


class Repair(Struct, frozen=True):
    """`position` is the index in `Timeline.calls` of the call that worked."""

    change: Change
    wrong: Command
    right: Command
    position: int


def find_repair(timeline: Timeline, position: int, diagnosis: Diagnosis) -> Repair | None:
    repair = _look_ahead(timeline, position, diagnosis)
    forces_past = repair and repair.change.kind not in ("first", "folder", "quoting")
    is_a_stop = diagnosis.symptom not in MISUSE and is_a_safeguard(diagnosis.line)
    return None if forces_past and is_a_stop else repair


def _look_ahead(timeline: Timeline, position: int, diagnosis: Diagnosis) -> Repair | None:
    failed = timeline.calls[position]
    misuse = diagnosis.symptom in MISUSE
    between: list[Command] = []
    substitute: Repair | None = None
    distance = 0
    for index in range(position + 1, min(position + 60, len(timeline.calls))):
        call = timeline.calls[index]
        if (
            call.tool == "edit"
            and call.outcome == "ok"
            and not misuse
            and timeline.relative(call.text)[:1] != "/"
        ):
            break  # After an edit to the project, success says nothing about how the command was put.
        if call.tool != "shell" or call.outcome not in ("ok", "failed"):
            continue
        distance += 1
        if distance > SHELL_CALLS_AHEAD:
            break
        for right in timeline.commands(call):
            if cmd.asks_for_help(right) or not _got_past(timeline, call, right, diagnosis):
                continue
            for wrong in diagnosis.suspects[:3]:
                if bypasses(right) - bypasses(wrong) or (destroys(right) and not destroys(wrong)):
                    if cmd.head(wrong) == cmd.head(right):
                        return None
                elif change := compare(wrong, right, diagnosis) or _moved(
                    timeline, failed, wrong, call, right
                ):
                    if change.kind != "argument" or not _works_later(timeline, index, wrong):
                        return Repair(change, wrong, right, index)
                elif wrong is diagnosis.suspects[0] and _is_retry(wrong, right):
                    return _prepared(wrong, between, index, failed, call)
            if substitute is None and distance <= SUBSTITUTE_WITHIN:
                substitute = _substitute(timeline, failed, diagnosis, call, right, index)
            is_step = cmd.activates(right) or not cmd.is_look_around(right)
            if is_step and timeline.succeeded(call):
                between.append(right)
    return substitute


def _works_later(timeline: Timeline, position: int, wrong: Command) -> bool:
    """If so, the call in between prepared for the command, and did not replace it."""
    return any(
        each.argv == wrong.argv and timeline.succeeded(call)
        for call in timeline.calls[position + 1 : position + 1 + SUBSTITUTE_WITHIN]
        for each in timeline.commands(call)
    )


def _got_past(timeline: Timeline, call: Event, command: Command, before: Diagnosis) -> bool:
    """Whether the command escaped the earlier error. It may still fail for another reason."""
    after = timeline.diagnosis(call)
    if after is None:
        return call.outcome == "ok" or before.symptom in MISUSE
    if after.signature == before.signature:
        return False
    commands = timeline.commands(call)
    if len(after.suspects) == 1 and after.suspects[0] in commands[commands.index(command) + 1 :]:
        return True
    return after.symptom == "work" and command in after.suspects


def _is_retry(wrong: Command, right: Command) -> bool:
    return wrong.argv == right.argv or (
        cmd.is_verification(wrong) and cmd.head(wrong) == cmd.head(right)
    )


def _folder(timeline: Timeline, call: Event, command: Command) -> str:
    return posixpath.normpath(posixpath.join(call.cwd or timeline.cwd, command.folder))


def _moved(
    timeline: Timeline, failed: Event, wrong: Command, call: Event, right: Command
) -> Change | None:
    before, after = _folder(timeline, failed, wrong), _folder(timeline, call, right)
    if before == after or wrong.argv[:3] != right.argv[:3] or "$" in after or "~" in after:
        return None
    if after == timeline.cwd or before.startswith(after + "/"):
        return Change("folder", (), (".",))
    inside = timeline.relative(after)
    return Change("folder", (), (inside,)) if inside != after else None


def _prepared(
    wrong: Command, between: list[Command], position: int, failed: Event, call: Event
) -> Repair | None:
    """The same command worked later. One step in between is the cure; none makes it a retry."""
    steps = [each for each in between if cmd.head(each) != cmd.head(wrong)]
    if (
        not 1 <= len(steps) <= 2
        or any(bypasses(each) or destroys(each) for each in steps)
        or is_escalated(call) != is_escalated(failed)
    ):
        return None
    step = steps[-1]
    if cmd.starts_a_branch(step) or cmd.activates(step):
        return Repair(Change("first", (), tuple(step.argv[:3])), wrong, step, position)
    if not _PREPARES.search(" ".join(cmd.head(step))):
        return None
    words = cmd.head(step)
    if cmd.program(step) == "git":  # Its options change what a step does.
        words = words + [each for each in cmd.options(step) if each.startswith("--")]
    return Repair(Change("first", (), tuple(words)), wrong, step, position)


def is_escalated(call: Event) -> bool:
    """Run outside the sandbox, which each client asks for with an argument of its own."""
    given = call.arguments or {}
    is_required = given.get("sandbox_permissions") == "require_escalated"
    return is_required or bool(
        given.get("dangerouslyDisableSandbox") or given.get("with_escalated_permissions")
    )


def _substitute(
    timeline: Timeline, failed: Event, diagnosis: Diagnosis, call: Event, right: Command, index: int
) -> Repair | None:
    """Another command that took the failed one's place, on the same input."""
    wrong = diagnosis.suspects[0]
    if (
        cmd.head(wrong) == cmd.head(right)
        or bypasses(right)
        or destroys(right)
        or not timeline.succeeded(call)
    ):
        return None
    if diagnosis.symptom in ("missing_path", "unmatched_glob", "shell_syntax"):
        return None
    if cmd.is_text_tool(wrong):
        same_input = _inputs(timeline.commands(failed), wrong) & _inputs(
            timeline.commands(call), right
        )
        related = (
            bool(same_input)
            and cmd.is_text_tool(right)
            and cmd.program(right) not in _PLAIN_VIEWERS
        )
    else:
        same_tool = cmd.program(wrong) == cmd.program(right)
        is_like = diagnosis.symptom in MISUSE or (
            cmd.is_look_around(wrong) and diagnosis.symptom == "other"
        )
        is_like &= cmd.is_look_around(wrong) or not cmd.is_look_around(right)
        related = same_tool and is_like and (_shares_a_name(wrong, right, diagnosis))
    if not related:
        return None
    new_words = [*cmd.head(right), *(cmd.options(right)[:1] if cmd.is_text_tool(right) else ())]
    return Repair(Change("instead", tuple(cmd.head(wrong)), tuple(new_words)), wrong, right, index)


def _inputs(commands: list[Command], command: Command) -> set[str]:
    """The files that a command reads, itself or through the pipeline before it."""
    first = last = commands.index(command) if command in commands else 0
    while first and commands[first - 1].then == "|":
        first -= 1
    words = (word for each in (*commands[first:last], command) for word in each.argv[1:])
    return {word.rpartition("/")[2] for word in words if "." in word}


def _shares_a_name(wrong: Command, right: Command, diagnosis: Diagnosis) -> bool:
    """The later command mentions the id, name or option that the failed one was about."""
    own = wrong.argv[len(cmd.head(wrong)) :]
    names = [word.lstrip("-") for word in own if any(c.isdigit() for c in word) and len(word) > 3]
    text = " ".join(right.argv)
    return any(name in text for name in [*names, *filter(None, [diagnosis.subject])])
