"""Put a recurring command failure and its fix into words, and into a check."""

import re
from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core.findings import Draft
from ax_tui.core.text import code
from ax_tui.friction import commands as cmd
from ax_tui.friction.changes import Change
from ax_tui.friction.diagnosis import Diagnosis, option_named
from ax_tui.friction.symptoms import Symptom
from ax_tui.friction.wording import Predicate, any_of, check_of, commonest, literal, slug
from ax_tui.rules.shell import Command


class Failure(Struct, omit_defaults=True):
    """`start` is the words that began the failed command, and `marks` what else was wrong."""

    symptom: Symptom
    subject: str
    line: str
    signature: str
    start: tuple[str, ...]
    marks: tuple[str, ...]
    options: tuple[str, ...]
    wrong: str
    is_launcher: bool = False
    is_system_tool: bool = False
    change: Change | None = None
    right: str = ""
    values: tuple[str, ...] = ()

    @classmethod
    def of(cls, command: Command, diagnosis: Diagnosis, shown: str) -> "Failure":
        symptom, subject = diagnosis.symptom, diagnosis.subject
        start, marks = cmd.head(command), []
        is_launcher = symptom == "missing_program" and subject in command.launchers
        if is_launcher:
            start = [subject]
        elif symptom in ("missing_program", "bad_subcommand"):
            start = command.argv[: command.argv.index(subject) + 1]
        elif symptom == "bad_option":
            marks = [option_named(subject, command) or subject]
        elif symptom == "unmatched_glob":
            marks = [_shape_of(subject)]
        elif symptom == "bad_argument" and "field" in diagnosis.line.lower():
            marks = [subject]
        return cls(
            *(symptom, subject, diagnosis.line, diagnosis.signature, tuple(start), tuple(marks)),
            *(tuple(cmd.options(command)), shown, is_launcher, cmd.is_text_tool(command)),
        )

    @property
    def cause(self) -> str:
        tool = " ".join(self.start).rpartition("/")[2]
        if self.symptom == "missing_program":
            return f"missing_program:{tool}"
        if self.symptom == "bad_subcommand":  # The same, even after the script is renamed.
            return f"bad_subcommand:{self.subject}:{self.signature[-40:]}"
        if self.marks:
            return f"{self.symptom}:{tool}:{self.marks[0]}"
        if self.symptom == "missing_path":  # A different guess each time is not one mistake.
            return f"missing_path:{tool}:{self.subject or self.line}"
        if self.symptom == "missing_module":
            return f"missing_module:{' '.join(self.start) if self.subject in self.start else self.start[0]}"
        # An error that says enough is the same error, whichever script or task ran into it.
        is_telling = self.symptom == "other" and len(re.findall(r"[a-z]{3,}", self.signature)) >= 5
        return f"{self.symptom}:{'' if is_telling else tool}:{self.signature}"


def _shape_of(word: str) -> str:
    """A pattern for the kind of word that the shell would not leave alone."""
    option, is_option, _ = word.partition("=")
    if not option:
        return "==*"
    if is_option and option.startswith("-"):
        return f"{literal(option)}=*[*?]*"
    return "*[?]*=*" if "?" in word else "*[*]*" if "*" in word else "*[[]*"


def remedy(failure: Failure) -> str:
    change, right = failure.change, code(failure.right)
    if change and change.kind == "start" and change.new and failure.symptom == "missing_program":
        return f"{code(' '.join(change.new))} worked"
    if change and change.kind == "first":
        return f"it worked after {right}"
    if change and change.kind == "folder":
        return f"it worked from {_place(change)}"
    return f"{right} worked"


def advice(failure: Failure) -> str:
    """The instruction, in one sentence with no full stop."""
    change = failure.change or Change("quoting")
    start, new = code(" ".join(failure.start)), code(" ".join(failure.values or change.new))
    match change.kind:
        case "start" if not change.new:
            return f"Do not start commands with {start}"
        case "start":
            return f"Run {new}, not {code(' '.join(change.old))}"
        case "options" if change.old and change.new:
            return f"Pass {new} to {start}, not {code(' '.join(change.old))}"
        case "options" if change.old:
            return f"Do not pass {code(' '.join(change.old))} to {start}"
        case "options":
            return f"Pass {new} to {start}"
        case "variable":
            return f"Set {new} when you run {start}"
        case "folder":
            return f"Run {start} from {_place(change)}"
        case "fewer":
            most = int(change.old[0]) - 1
            return (
                f"Give {start} at most {'one argument' if most == 1 else f'{most} arguments'} a run"
            )
        case "argument" if change.old and change.new:
            return f"Give {start} {new}, not {code(change.old[0])}"
        case "argument":
            return (
                f"Give {start} {new}"
                if change.new
                else f"Do not give {start} {code(change.old[0])}"
            )
        case "file":
            return (
                f"Write the script to a file and run that, instead of "
                f"{code(' '.join([*failure.start, *change.old]))}"
            )
        case "instead":
            return f"Use {new} instead of {code(_mistake_words(failure))}"
        case "first":
            return f"Run {new} before {start}"
        case "quoting" if failure.marks == ("==*",):
            return "Quote any word that starts with `=`, such as a `===` separator"
        case "quoting" if failure.marks and failure.marks[0].startswith("-"):
            return f"Quote the pattern in {code(failure.marks[0].partition('=')[0])} when you run {start}"
        case "quoting":
            return f"Quote the patterns and URLs that you pass to {start}"


def _place(change: Change) -> str:
    return "the repository's root" if change.new == (".",) else code(change.new[0] + "/")


def _mistake_words(failure: Failure) -> str:
    marks = [m if m.startswith("-") else f"… {m}" for m in failure.marks if "*" not in m]
    return " ".join([*failure.start, *marks])


def draft(failures: list[Failure], cured: list[Failure], others: list[Failure]) -> Draft:
    """The best fix cleared the `cured` failures, and a runner-up the `others`. Newest first."""
    # A script may have been renamed, so the latest sessions choose the words.
    latest = cured[: 1 if cured[0].symptom == "bad_subcommand" else 5]
    change = commonest(each.change for each in latest if each.change)
    alike = [each for each in cured if each.change == change]
    typical = Counter(each.right for each in alike)
    example = min(alike, key=lambda e: ("…" in e.right, -min(typical[e.right], 5), len(e.right)))
    if len(alike) < 2 or any(each.values != example.values for each in alike):
        example = replace(example, values=())
    start, error = " ".join(example.start), code(example.line, 110)
    instruction, mistake = advice(example), _the_mistake(example, change)
    text = f"{instruction}. {mistake[0].upper()}{mistake[1:]} fails here with {error}."
    if change.kind == "instead" and _telltale(example, change) is None:
        instruction = f"Use {code(' '.join(change.new))} when {code(start)} fails"
        text = f"{instruction} with {error}. Do not retry it."
    if change.kind != "folder" and code(example.right) not in instruction:
        text += f" For example: {code(example.right)}."
    for other in others:
        if other.change and other.change.new and other.change.kind in ("start", "instead"):
            text += f" {code(' '.join(other.change.new))} also works."
    return Draft(
        title=instruction,
        text=text,
        name=slug("when running", start.rpartition("/")[2], _in_brief(change)),
        when=f"before running {code(_mistake_words(example))}, or when it has just failed",
        steps=[
            f"Check the command that you are about to run for {mistake}, as in {code(example.wrong)}.",
            f"{instruction}. This worked: {code(example.right)}.",
            f"Read the output even if the exit code is 0, as a pipe hides it. It must not say {error}.",
        ],
        check=_check(failures, example, change),
        symptom=example.signature,
        prefer=" ".join(change.new) if change.kind in ("start", "first") else "",
        over=" ".join(change.old) if change.kind == "start" and change.new else "",
        about_machine=example.is_launcher
        or example.symptom == "unmatched_glob"
        or (example.is_system_tool and example.symptom != "missing_path"),
    )


def _the_mistake(failure: Failure, change: Change) -> str:
    start, new = code(" ".join(failure.start)), code(" ".join(change.new) or "''")
    match change.kind:
        case "options" | "argument" | "file" if change.old:
            return code(" ".join([*failure.start, *change.old]))
        case "options" | "variable" | "argument":
            return f"{start} without {new}"
        case "folder":
            return f"{start} in another folder"
        case "fewer":
            return f"{start} with {change.old[0]} or more arguments"
        case "first":
            return f"{start} with no {new} before it"
        case "quoting":
            return f"{start} with an unquoted argument"
        case _:
            return code(_mistake_words(failure))


def _in_brief(change: Change) -> str:
    """The fix in a few words, for the skill's name."""
    added = " ".join(word for word in change.new if word not in change.old)
    dropped = " ".join(word for word in change.old if word not in change.new)
    fixed = {
        "folder": "check the folder",
        "fewer": "pass fewer arguments",
        "quoting": "quote arguments",
        "file": "use a script file",
    }
    verb = {"first": "first run", "variable": "set"}.get(change.kind, "use")
    return fixed.get(change.kind) or (f"{verb} {added}" if added else f"omit {dropped}")


def _check(failures: list[Failure], example: Failure, change: Change) -> Predicate:
    if example.is_launcher:
        launched: Predicate = {"command": {"launcher": example.subject}}
        return check_of({"tool": ["shell"]}, launched)
    known = [example.start, *(each.start for each in failures)]
    is_missing = example.symptom in ("missing_program", "bad_subcommand")
    if change.kind == "start" and not is_missing:
        known = [change.old]
    starts = [[literal(word) for word in start] for start in list(dict.fromkeys(known))[:4]]
    extra = _telltale(example, change)
    mistake = any_of({"command": {"starts": start, **(extra or {})}} for start in starts)
    if extra is None:
        mistake = {**mistake, "error": example.signature}
    # Of a tool that does many jobs, only the use in question is an opportunity.
    narrow = extra if change.kind == "instead" or example.is_system_tool else None
    if narrow and "unquoted" in narrow:
        narrow = {"has": [narrow["unquoted"]]}
    when = [{"command": {"starts": start, **(narrow or {})}} for start in starts]
    if change.kind in ("start", "instead"):
        words = [literal(word) for word in change.new]
        options = [word for word in words[1:] if word.startswith("-") and change.kind == "instead"]
        right = {
            "starts": words[: len(words) - len(options)],
            **({"has": options} if options else {}),
        }
        when.append({"command": right})
    return check_of(any_of(when), mistake)


def _telltale(example: Failure, change: Change) -> Predicate | None:
    """What gives the mistake away before it runs, or None when only the error does."""
    if example.symptom == "unmatched_glob":
        return {"unquoted": example.marks[0]}
    if example.marks and change.kind != "start":
        mark = literal(example.marks[0])
        return {"has": [mark if mark.startswith("-") else f"*{mark}*"]}
    match change.kind:
        case "start":
            return {}
        case "options" if change.old:
            return {"has": [literal(word) for word in change.old]}
        case "options":
            return {"lacks": [literal(word) for word in change.new]}
        case "argument" if change.old:
            return {"has": [re.sub(r"\bN\b|…", "*", literal(change.old[0]))]}
        case "variable":
            return {"lacks_env": list(change.new)}
        case "fewer":
            return {"operands": int(change.old[0])}
        case _:
            is_missing = example.symptom in ("missing_program", "bad_subcommand")
            return {} if is_missing and change.kind == "instead" else None
