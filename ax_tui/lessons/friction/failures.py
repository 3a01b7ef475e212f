"""Calls that failed or were denied, each under the cause that its error names."""

import re
from collections.abc import Iterator
from typing import Any

from ax_tui.core.checks.builders import GUARD_MARK, literal
from ax_tui.core.checks.matcher import leading_operands
from ax_tui.core.events import Event
from ax_tui.core.findings import Change, Failure, Friction
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command
from ax_tui.core.text import code, one_line
from ax_tui.history.session.diagnosis import QUOTED, Diagnosis, option_named, signature_of
from ax_tui.history.session.timeline import Timeline, tokens_of
from ax_tui.lessons.friction import recovery
from ax_tui.lessons.friction.error_lines import other_error_lines

MAX_WASTED_CALLS = 6
# A line with fewer words than this says too little to be one cause whichever program printed it.
TELLING_WORDS = 4
_HOOK_PREFIX = lazy(r"^.*?(?:hook error|blocked by PreToolUse hook): (?:\[[^\]\n]*\]: )?")
# The clients' own guards, whose message already gives the remedy, and approvals that nobody could give.
_ROUTINE_REFUSAL = lazy(
    r"not been read|been (?:unexpectedly )?modified|matches of the string|No changes to"
    r"|No changes made|Found \d+ occurrences"
    r"|verification failed|requires approval|haven't granted|approval is unavailable"
)


def find(timeline: Timeline) -> Iterator[Friction]:
    for position, call in enumerate(timeline.calls):
        if _was_refused(call):
            yield _refusal(timeline, call)
        elif call.tool != "shell" and call.outcome == "failed":
            yield _tool_failure(timeline, position)
        elif call.output or call.outcome == "failed":
            yield from _shell_failures(timeline, position)


def _was_refused(call: Event) -> bool:
    by_client = call.exit_code is None and call.output.startswith("Blocked: ")
    return call.outcome == "denied" or (call.outcome == "failed" and by_client)


def _error(call: Event, cause: str, problem: str, failure: Failure) -> Friction:
    return Friction(
        cause, call.key, call.at, problem, "error", wasted_tokens=tokens_of([call]), failure=failure
    )


def _refusal(timeline: Timeline, call: Event) -> Friction:
    line = one_line(_HOOK_PREFIX.sub("", call.output.partition("\n")[0]), 300)
    commands = timeline.commands(call)
    named = [
        command
        for command in commands
        if re.search(rf"\b{re.escape(cmd.program(command))}\b", line)
    ]
    culprit = next(iter(named or commands), None)
    start = tuple(cmd.head(culprit)) if culprit else (call.name,)
    # A refusal goes on to quote the call, which differs each time.
    signature = "*".join(signature_of(QUOTED.sub("*", line)).replace(" ", "*").split("*")[:4])
    what = (
        cmd.shown(culprit, timeline.cwd)
        if culprit
        else f"{call.name} {timeline.relative(call.text)}"
    )
    is_routine = GUARD_MARK in call.output or _ROUTINE_REFUSAL.search(line)
    return _error(
        call,
        "" if is_routine else f"refused:{start[0].rpartition('/')[2]}:{signature}",
        f"{code(what, 80)} was refused with {code(line)}",
        Failure("refused", line, signature, start, call.tool),
    )


def _tool_failure(timeline: Timeline, position: int) -> Friction:
    call = timeline.calls[position]
    lines = call.output.strip().replace(timeline.cwd + "/", "").splitlines() or [""]
    # A line that ends in a colon only announces the cause.
    line = (lines[1] if lines[0].endswith(":") and lines[1:] else lines[0]).partition(" Note: ")[0]
    target = timeline.relative(call.text.partition("\n")[0])
    what = f"{call.name} on {code(target, 60)}" if target else call.name
    failure = Failure("other", line[:300], signature_of(line), (call.name,), call.tool)
    failure.changes = recovery.dropped_arguments(timeline, position)
    failure.recovered_by = recovery.worked_again(timeline, position)
    # A different file is missing each time, unless it is the same one.
    subject = target if "exist" in line and call.tool in ("read", "search") else ""
    is_routine = not line or _ROUTINE_REFUSAL.search(line)
    return _error(
        call,
        "" if is_routine else f"tool:{call.name}:{subject}:{failure.signature}",
        f"{what} failed with {code(line)}" if line else f"{what} failed",
        failure,
    )


def _shell_failures(timeline: Timeline, position: int) -> Iterator[Friction]:
    """The error that is most to blame is told and costed. Others in the same output are only counted."""
    call = timeline.calls[position]
    diagnosis = timeline.diagnosis(call)
    if diagnosis:
        yield _main_failure(timeline, position, diagnosis)
    for line, signature, command in other_error_lines(call, timeline.commands(call), diagnosis):
        friction = _error(
            call,
            _cause_of_line(signature, command),
            f"{code(cmd.shown(command, timeline.cwd))} printed {code(line)}",
            Failure("work", line, signature, tuple(cmd.head(command))),
        )
        friction.is_told = False
        if diagnosis and diagnosis.symptom != "work":
            friction.wasted_calls = friction.wasted_tokens = 0
        yield friction


def _main_failure(timeline: Timeline, position: int, diagnosis: Diagnosis) -> Friction:
    call, after = timeline.calls[position], recovery.after(timeline, position, diagnosis)
    wrong = after.wrong
    failure = _failure_of(wrong, diagnosis)
    failure.changes, failure.ending = after.changes, after.ending
    if after.right and after.ending != "again":
        failure.recovered_by = timeline.calls[after.position].key
    problem = _problem(call, cmd.shown(wrong, timeline.cwd), diagnosis)
    friction = _error(call, _cause(failure, wrong, diagnosis), problem, failure)
    if diagnosis.symptom == "work":
        friction.kind = "check"
    if after.right and after.changes and not after.ending:
        wasted = timeline.calls[position : after.position][:MAX_WASTED_CALLS]
        friction.wasted_calls, friction.wasted_tokens = len(wasted), tokens_of(wasted)
        failure.worked_as = " ".join(cmd.head(after.right))
        friction.remedy = _remedy(after.changes, cmd.shown(after.right, timeline.cwd))
    return friction


def _failure_of(command: Command, diagnosis: Diagnosis) -> Failure:
    symptom, subject = diagnosis.symptom, diagnosis.subject
    start, telltale = cmd.head(command), _telltale(command, diagnosis)
    is_launcher = subject in command.launchers
    if symptom in ("missing_program", "bad_subcommand"):
        start = [subject] if is_launcher else command.argv[: command.argv.index(subject) + 1]
    is_a_system_tool = cmd.is_text_tool(command) and symptom in ("bad_option", "missing_program")
    return Failure(
        symptom,
        diagnosis.line,
        diagnosis.signature,
        tuple(start),
        telltale=telltale,
        is_about_machine=is_launcher or is_a_system_tool or symptom == "unmatched_glob",
    )


def _telltale(command: Command, diagnosis: Diagnosis) -> dict[str, Any] | None:
    """What the error itself blames in the command, by which the mistake shows before it runs."""
    subject = diagnosis.subject
    operands = leading_operands(command.argv[len(cmd.head(command)) :])
    match diagnosis.symptom:
        case "missing_program" if subject in command.launchers:
            return {"launcher": subject}
        case "missing_program" | "bad_subcommand":
            return {}
        case "bad_option":
            return {"has": [literal(option_named(subject, command) or subject)]}
        case "unmatched_glob":
            return {"unquoted": _shape_of(subject)}
        case "bad_argument" if "field" in diagnosis.line.lower():
            return {"has": [f"*{literal(subject)}*"]}
        case "bad_argument" if subject in operands[1:]:
            return {"operands": operands.index(subject) + 1}
    return None


def _shape_of(word: str) -> str:
    """A pattern for the kind of word that the shell would not leave alone."""
    option, is_option, _ = word.partition("=")
    if not option:
        return "==*"
    if is_option and option.startswith("-"):
        return f"{literal(option)}=*[*?]*"
    return "*[?]*=*" if "?" in word else "*[*]*" if "*" in word else "*[[]*"


def _cause(failure: Failure, command: Command, diagnosis: Diagnosis) -> str:
    subject, telltale = diagnosis.subject, failure.telltale or {}
    match diagnosis.symptom:
        case "unclear" | "network":
            return ""
        case "work":
            return f"check:{' '.join(failure.start)}"
        case "missing_program":  # Each shell words this in its own way.
            return f"missing:{subject}"
        case "unmatched_glob":
            return f"unquoted:{telltale['unquoted']}"
        case "missing_path":  # A different guess each time is not one mistake.
            return f"path:{subject or failure.line}"
        case "bad_argument" if "has" in telltale:
            return f"error:{subject}:{failure.signature}"
    return _cause_of_line(failure.signature, command) if len(failure.signature) > 5 else ""


def _cause_of_line(signature: str, command: Command) -> str:
    is_telling = len(re.findall(r"[^\W\d_]{3,}", signature)) >= TELLING_WORDS
    return f"error:{'' if is_telling else cmd.program(command)}:{signature}"


def _problem(call: Event, shown: str, diagnosis: Diagnosis) -> str:
    if diagnosis.symptom == "missing_program":
        return f"{code(diagnosis.subject)} was not found"
    if diagnosis.symptom == "unclear":
        return f"{code(shown)} exited with code {call.exit_code or 1}"
    if diagnosis.line:
        return f"{code(shown)} failed with {code(diagnosis.line)}"
    return f"{code(shown)} failed with no message"


def _remedy(changes: list[Change], right: str) -> str:
    """Where several steps came in between, one session cannot say which of them helped."""
    change, new = changes[0], code(" ".join(changes[0].new))
    match change.kind:
        case "step":
            return f"it worked after {new}" if len(changes) == 1 else ""
        case "start" if change.new:
            return f"{new} worked"
        case "folder":
            return f"it worked from {new}"
        case "escalation":
            return "it worked outside the sandbox"
    return f"{code(right)} worked"
