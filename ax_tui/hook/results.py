"""Tell an error that a call met from one that its result only quotes."""

from __future__ import annotations

import re

from ax_tui.core.checks.doubts import is_nowhere_known
from ax_tui.core.checks.matcher import Step, matches
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell.commands import is_look_around, program, shows_contents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.core.clients import Hooks
    from ax_tui.core.shell.parser import Command
    from ax_tui.hook.files import Json

# Of a long result only the two ends are read, which is where a command says why it failed.
END_CHARACTERS = 30_000
MAX_LINE = 1_000
SHORT_OUTPUT = 700
_SPEAKER = r"(?:(?:/\S*/)?(?:\w*sh|env)|\(eval\)):(?: ?(?:line )?\d+:)?(?: eval:)? "
_QUOTES = ("'", '"', "`")
_COLOUR = lazy(r"\x1b\[[\d;]*m")
# How test runners sum up a run.
_PASSES = lazy(
    r"\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|\b0 fail(?:ed|ures)?\b|\b(?:fail|failed|failures):? +0\b"
    r"|^ok(?:$| \(| +\t)",
    re.MULTILINE,
)
_FAILURES = lazy(
    r"\b[1-9]\d* (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?)\b"
    r"|\b(?:fail|failed|failures|errors)[:= ] *[1-9]|^fail(?:$|\t)",
    re.MULTILINE,
)


class Result:
    """`text` is in lower case, as signatures are. `failed` is None where the client does not say."""

    __slots__ = ("failed", "text")

    def __init__(self, hooks: Hooks, event: str, payload: Json) -> None:
        is_failure = event == hooks.failure_event
        self.failed = payload.get("has_failed", is_failure if hooks.failure_event else None)
        given = payload.get("error" if is_failure else "tool_response")
        streams = [given.get("stdout"), given.get("stderr")] if isinstance(given, dict) else [given]
        text = "\n".join(stream for stream in streams if isinstance(stream, str))
        if len(text) > 2 * END_CHARACTERS:
            text = f"{text[:END_CHARACTERS]}\n{text[-END_CHARACTERS:]}"
        if self.failed and text.startswith("Exit code "):
            text = text.partition("\n")[2]
        self.text = (_COLOUR.sub("", text) if "\x1b" in text else text).strip().lower()

    def lines_with(self, signature: str) -> list[str]:
        """Those that have it outside quotation marks, which a test or source code would put round it."""
        parts = signature.lower().split("*")
        if not all(part in self.text for part in parts):
            return []
        return [
            line.strip()
            for line in self.text.split("\n")
            if parts[0] in line
            and len(line) <= MAX_LINE
            and _has(line, signature)
            and not _names_another_program(line, signature.lower())
            and not any(mark in _label_of(line.partition(parts[0])[0]) for mark in _QUOTES)
        ]

    def is_error_of(self, error: Json, part: Step, whole: Step, is_scoped: bool) -> bool:
        """Whether a command of `part` is the call that this known error is about, and met it."""
        if whole.tool != "shell":
            return bool(self.failed) and all(matches(each, part) for each in error["call"])
        if _has(whole.text, error["signature"]):  # The line itself prints it, or searches for it.
            return False
        return any(
            self._is_from(command, whole, error["signature"])
            for command in part.commands
            if all(matches(each, _alone(command, part)) for each in error["call"])
            if not (is_scoped and is_nowhere_known(command, whole.line, whole.arguments))
        )

    def _is_from(self, command: Command, step: Step, signature: str) -> bool:
        commands = step.commands
        at = commands.index(command)
        if self.failed is False and not _may_fail_unseen(commands[at:]):
            return False
        if self._was_logged_by_a_test(command, step, signature):
            return False
        if not (viewers := _viewers(step)):
            return True
        at = _pipeline_of(at, commands)
        if at in viewers and not self.failed and self._may_be_shown_by(commands[at], signature):
            return False
        # Only an end of the output that no other viewer could have printed is this command's own.
        ends = [
            *([self.text.partition("\n")[0]] if min(viewers) >= at else []),
            *([self.text.rpartition("\n")[2]] if max(viewers) <= at else []),
        ]
        openings = (signature.lower().partition("*")[0], f"{program(command).lower()}: ")
        return any(
            _has(line, signature)
            and any(said.startswith(openings) for said in (line, re.sub(f"^{_SPEAKER}", "", line)))
            for line in map(str.strip, ends)
        )

    def _was_logged_by_a_test(self, command: Command, step: Step, signature: str) -> bool:
        """Whether the run went on to a tally that it could not have reached after this error."""
        at = step.commands.index(command)
        if not all(map(is_look_around, step.commands[at + 1 :])):  # The tally may be another's.
            return False
        after = self.text.rpartition(self.lines_with(signature)[-1])[2]
        if _FAILURES.search(after):
            return _is_about_a_missing(command, signature)
        has_passed = _PASSES.search(after) is not None
        return has_passed and (not self.failed or _is_about_a_missing(command, signature))

    def _may_be_shown_by(self, viewer: Command, signature: str) -> bool:
        """A viewer that fails says little, and a search finds the words that it was given."""
        operands = [word.lower() for word in viewer.argv[1:] if word[:1].isalpha() and word[2:]]
        return len(self.text) > SHORT_OUTPUT or any(word in signature for word in operands)


def _has(text: str, signature: str) -> bool:
    return matches({"error": signature}, Step("", error=text))


def _names_another_program(line: str, signature: str) -> bool:
    """That `lint` is not found says nothing of `lint-staged` or `eslint`."""
    before, found, after = line.partition(signature)
    if signature.endswith("not found"):
        return bool(found and re.search(r"[\w-]$", before))
    return "not found: " in signature and re.match(r"[\w-]", after) is not None


def _is_about_a_missing(command: Command, signature: str) -> bool:
    return "not found" in signature and program(command).lower() in re.split(r"[: ]", signature)


def _label_of(before: str) -> str:
    """What stands before an error on its line, less any pairs of quotation marks and apostrophes."""
    return re.sub(r"(?<=\w)'(?=\w)|'[^']*'|\"[^\"]*\"|`[^`']*[`']", "", before) if before else ""


def _alone(command: Command, part: Step) -> Step:
    return Step(
        part.tool,
        part.text,
        name=part.name,
        arguments=part.arguments,
        branch=part.branch,
        commands=[command],
    )


def _may_fail_unseen(commands: list[Command]) -> bool:
    """Whether the line can end well though the first of these failed, as it does through a pipe."""
    return any(command.then != "&&" for command in commands[:-1])


def _viewers(step: Step) -> list[int]:
    """Where each pipeline begins that shows a file, a log or a search's finds."""
    return [
        at
        for at, command in enumerate(step.commands)
        if shows_contents(command)
        and _pipeline_of(at, step.commands) == at
        and not (command.argv == ["cat"] and "<<" in step.text)  # It is given the line's own text.
    ]


def _pipeline_of(at: int, commands: list[Command]) -> int:
    while at and commands[at - 1].then in ("|", "|&"):
        at -= 1
    return at
