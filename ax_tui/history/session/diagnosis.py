"""Say why a shell call failed, and which part of a chained command is to blame."""

import re
from dataclasses import dataclass
from functools import cached_property

from ax_tui.core.events import Event
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command
from ax_tui.history.session import symptoms
from ax_tui.history.session.symptoms import Symptom

# With these, the command never got as far as doing its job.
MISUSE: frozenset[Symptom] = frozenset(
    ("missing_program", "bad_subcommand", "bad_option", "bad_argument", "unmatched_glob")
)
SHORT_OUTPUT = 700

_LABELLED = lazy(
    r"(?:[\w./-]+: )?(?:\W{0,3}(?:fatal|error|ERROR|Error|ERR_[A-Z_]+)\b|[\w.:]+(?:Error|Exception)\b)"
)
_COMPLAINT = lazy(
    r"error|fail|cannot|can't|could not|couldn't|unable|invalid|denied|not found|must |required"
    r"|not (?:supported|allowed|available)|refus|missing|ignored by",
    re.IGNORECASE,
)
_CHATTER = lazy(
    r"(?i:npm warn|\W?warn|hint:|note:|info\b|debug\b)|[$>+] |at |Traceback|Total output lines|\W*$"
)
_EPILOGUE = lazy(r"exit(?:ed)? (?:with )?(?:code|status)|Error \d+$|complete log of|task failed")
_SHELL_PREFIX = lazy(r"^(?:\S*\bz?(?:ba)?sh|\(eval\)):(?: ?(?:line )?\d+:)? ")
# An error's code, such as `E0425`, is the one number that names a cause.
_VARIABLE = lazy(r"\S*[/\\]\S*|\b[0-9a-f]{7,}\b|(?<![A-Z\d])\d[\d.:,]*")
QUOTED = lazy(r"(?<!\w)(['\"`])[^'\"`]{1,200}\1")


@dataclass(frozen=True)
class Diagnosis:
    """`suspects` are the commands that may be to blame, the likeliest first."""

    symptom: Symptom
    subject: str
    line: str
    suspects: list[Command]

    @cached_property
    def signature(self) -> str:
        """The line with `*` for whatever differs from one occurrence to the next."""
        line = self.line
        if self.symptom in ("bad_subcommand", "bad_option") and self.subject:
            return line[: line.rfind(self.subject) + len(self.subject)][-80:].lower()
        if self.symptom in ("other", "bad_argument"):
            typed = " ".join(word for command in self.suspects for word in command.argv)
            line = QUOTED.sub(lambda m: "*" if m[0][1:-1] in typed else m[0], line)
        return signature_of(line)


def signature_of(line: str) -> str:
    general = re.sub(r"\*[\W_]*\*", "*", _VARIABLE.sub("*", line))
    return re.sub(r"\s{2,}|\t", "*", general).lower()[:100].strip("* ")


def diagnose(call: Event, commands: list[Command]) -> Diagnosis | None:
    """None when the call worked, or when a search merely found nothing."""
    if not commands:
        return None
    reported = call.outcome == "failed"
    doers = [command for command in commands if not cmd.is_look_around(command)]
    checks = [command for command in doers if cmd.is_verification(command)]
    found = symptoms.find(call.output, with_work=reported or bool(checks))
    is_work = any(symptom == "work" for symptom, _, _ in found)
    for symptom, subject, line in found:
        line = _SHELL_PREFIX.sub("", line)
        if blamed := _named_in(line, symptom, subject, commands):
            if not (is_work and symptom == "missing_path"):
                return Diagnosis(symptom, subject, line, blamed)
        elif symptom == "work":
            if suspects := checks or (doers if reported else []):
                return Diagnosis(symptom, "", line, suspects[::-1])
        elif _stands_alone(symptom, call, is_work) and (doers or reported):
            symptom = "other" if symptom in MISUSE else symptom
            return Diagnosis(symptom, subject, line, _suspects(line, call.output, commands))
    return _unrecognised(call, commands)


def _stands_alone(symptom: Symptom, call: Event, is_work: bool) -> bool:
    """Whether to believe a line that names nothing in the command. Logs quote errors too."""
    if call.outcome != "failed" and call.output_size > SHORT_OUTPUT:
        return False
    return symptom == "blocked" or not is_work


def _named_in(line: str, symptom: Symptom, subject: str, commands: list[Command]) -> list[Command]:
    """The commands that the error line itself points to."""
    if symptom == "work":
        return []
    speakers = [command for command in commands if line.startswith(cmd.program(command) + ": ")]
    if symptom == "bad_option" and not speakers:
        speakers = list(
            filter(None, (_unwrapped(command, line.partition(": ")[0]) for command in commands))
        )
    if symptom == "missing_program":
        if "::" in subject:  # A name in backticks, which the shell ran by accident.
            return []
        direct = [
            command for command in commands if subject in (command.argv[0], *command.launchers)
        ]
        return direct or [c for c in commands if subject in c.argv[1:4] and not cmd.is_text_tool(c)]
    if not subject or symptom == "missing_module":
        return speakers
    candidates = speakers or [command for command in commands if not cmd.is_text_tool(command)]
    if symptom == "bad_option":
        return [command for command in candidates if option_named(subject, command)] or [
            command for command in commands if subject.startswith("-") and subject in command.argv
        ]
    if symptom == "bad_subcommand":
        return [command for command in candidates if subject in command.argv[1:]]
    if symptom == "unmatched_glob":
        return [
            command
            for command in commands
            if subject in command.typed or f"={subject}" in command.typed
        ]
    return [
        command for command in candidates if any(subject in word for word in command.argv)
    ] or speakers


def option_named(subject: str, command: Command) -> str | None:
    """The option as it was typed. Errors drop the dashes, and name one letter of a cluster."""
    bare = subject.lstrip("-")
    for option in cmd.options(command):
        clustered = len(bare) == 1 and not option.startswith("--") and bare in option
        if option.lstrip("-") == bare or clustered:
            return option
    return None


def _suspects(line: str, output: str, commands: list[Command]) -> list[Command]:
    """Commands that the error mentions come first, then those that do something, latest first."""
    real = [command for command in commands if not cmd.is_text_tool(command)] or [*commands]
    if len(real) == 1:
        return real
    in_line, in_tail = (set(re.findall(r"[\w-]+", text)) for text in (line, output[-400:]))

    def unlikelihood(command: Command) -> tuple[bool, ...]:
        names = cmd.head(command)[1:] or [cmd.program(command)]
        return in_line.isdisjoint(names), cmd.is_look_around(command), in_tail.isdisjoint(names)

    real.reverse()
    return sorted(real, key=unlikelihood)


def _unwrapped(command: Command, name: str) -> Command | None:
    """The command from `name` on, when a wrapper runs it."""
    if name not in command.argv[1:4] or cmd.is_text_tool(command):
        return None
    at = command.argv.index(name, 1)
    return Command(command.argv[at:], command.typed[at:], command.env, command.folder, command.then)


def _unrecognised(call: Event, commands: list[Command]) -> Diagnosis | None:
    only_text = all(map(cmd.is_text_tool, commands))
    if call.outcome != "failed" and (call.output_size > SHORT_OUTPUT or only_text):
        return None
    lines = [line.strip()[:300] for line in call.output.splitlines()]
    is_one_pipe = all(command.then == "|" for command in commands[:-1])
    if call.outcome != "failed" and is_one_pipe and all(map(cmd.is_look_around, commands)):
        lines = lines[:1]  # A viewer that fails says so at once. Later lines are what it shows.
    lines = [line for line in lines if not (_CHATTER.match(line) or symptoms.PASSED.search(line))]
    causes = [line for line in lines if not _EPILOGUE.search(line)]
    symptom: Symptom = "other"
    line = next(filter(_LABELLED.match, causes), "")
    if not line:
        ends_in_search = cmd.is_text_tool(commands[-1]) and call.exit_code in (1, None)
        if call.outcome != "failed" or ends_in_search:
            return None
        line = next(filter(_COMPLAINT.search, causes), "") or next(iter(causes or lines), "")
        # A command that reports a status by its exit code prints a table, not an error.
        if (len(lines) > 3 and not _COMPLAINT.search(line)) or "\t" in line:
            symptom = "unclear"
    suspects = _suspects(line, call.output, commands)
    return Diagnosis(symptom, "", _SHELL_PREFIX.sub("", line), suspects)
