"""The matcher: does a check apply to a step, and is that step the mistake?

A check is JSON, described in docs/checks.md and validated by `schema.py`. The same code
backtests history and judges a live call.
"""

from __future__ import annotations

from fnmatch import fnmatchcase

from ax_tui.core.checks import doubts, duties
from ax_tui.core.file_kinds import is_prose
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell.tasks import job_of, tasks_of

TYPE_CHECKING = False  # Importing `typing` would cost a hook more than the match does.
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    Check = dict[str, Any]
    Predicate = dict[str, Any]

VERSION = 1
# A longer line is a program, and too slow to reason about.
MAX_COMMANDS = 500


class Step:
    """A tool call or a prompt, as a check sees it. `text` is the command line or the prompt.

    `commands` may be only some of the `line`. `is_at_top` says whether one runs at a checkout's top.
    """

    __slots__ = (
        "_commands",
        "_line",
        "arguments",
        "branch",
        "error",
        "is_at_top",
        "name",
        "outcome",
        "paths",
        "text",
        "tool",
    )

    def __init__(
        self,
        tool: str,
        text: str = "",
        *,
        name: str = "",
        arguments: Mapping[str, object] | None = None,
        paths: Sequence[str] = (),
        branch: str = "",
        outcome: str = "",
        error: str = "",
        commands: list[shell.Command] | None = None,
    ) -> None:
        self.tool, self.text, self.name, self.arguments = tool, text, name, arguments or {}
        self.paths, self.branch, self.outcome, self.error = paths, branch, outcome, error
        self._commands = commands
        self.is_at_top: Callable[[shell.Command], bool] = lambda command: not command.folder
        self._line: list[shell.Command] | None = None

    @property
    def commands(self) -> list[shell.Command]:
        if self._commands is None:
            self._commands = shell.parse(self.text) if self.tool == "shell" else []
        return self._commands

    @property
    def line(self) -> list[shell.Command]:
        return self.commands if self._line is None else self._line

    def narrowed_to(self, commands: list[shell.Command]) -> Step:
        part = Step("")
        for name in self.__slots__:
            setattr(part, name, getattr(self, name))
        part._line, part._commands = self.line, commands
        return part


class Watch:
    """Follows one session's steps for one check. `owed` and `staged` are all the state that it needs.

    `owed` has a bit for each order of `without`. `stand_ins` says, for each, what else runs its step.
    A check that `rests_on_an_error` gives way to a line that may avoid the error. A person's rule does not.
    """

    def __init__(
        self,
        check: Check,
        owed: int = 0,
        *,
        staged: str = "",
        rests_on_an_error: bool = False,
        is_scoped: bool = False,
        stand_ins: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        self.check, self.owed, self.staged, self.stand_ins = check, owed, staged, stand_ins
        self.orders = duties.orders_of(check)
        self.is_foreseen, self.rests_on_an_error = can_guard(check), rests_on_an_error
        self.needs_a_place = is_scoped or _uses(check["mistake"], ("branch",))
        patterns = [*_patterns_in(check["mistake"]), *_patterns_in(check["when"])]
        self.named = {
            w for each in patterns for key in ("starts", "has") for w in each.get(key, ())
        }
        # The shell trips over these before any program is asked anything.
        self.is_about_the_shell = any("unquoted" in each or "launcher" in each for each in patterns)
        self.missing: list[str] = []

    def see(self, step: Step) -> tuple[bool, bool]:
        """Whether the check applies to this step, and whether the step is the mistake."""
        applies = matches(self.check["when"], step)
        run = step
        if applies and self.is_foreseen and step.commands:
            run = step.narrowed_to([c for c in step.commands if self._counts(c, step)])
            applies = bool(run.commands) and matches(self.check["when"], run)
        mistake = applies and matches(self.check["mistake"], run)
        if mistake and self.is_foreseen and self.rests_on_an_error and run.commands:
            sure = [c for c in run.commands if not doubts.may_escape_an_error(c, step.line)]
            suspect = step.narrowed_to(sure)
            mistake = bool(sure) and all(
                matches(self.check[p], suspect) for p in ("when", "mistake")
            )
        if self.orders:
            mistake = self._follow_orders(step, mistake)
        return applies, mistake

    def _counts(self, command: shell.Command, step: Step) -> bool:
        if len(step.line) > MAX_COMMANDS:
            return False
        if self.needs_a_place and doubts.is_nowhere_known(command, step.line, step.arguments):
            return False
        named = {*self.named, *command.argv} if self.is_about_the_shell else self.named
        return not doubts.is_not_run(command, step.line, named)

    def _follow_orders(self, step: Step, is_due: bool) -> bool:
        """Whether the step goes ahead without something that is owed, which is then `missing`."""
        staged, commits_prose = duties.follow_staging(self.staged, step.commands)
        edits_prose = bool(step.paths) and all(map(is_prose, step.paths))
        owed, self.missing = 0, []
        for index, order in enumerate(self.orders):
            is_owed, spares_prose = self.owed >> index & 1, duties.spares_prose(order)
            if matches(order["step"], step) or (is_owed and self._is_stood_in_for(index, step)):
                continue
            if is_due and is_owed and not (spares_prose and commits_prose):
                self.missing.append(" ".join(duties.words_of(order["step"])))
                if step.tool == "shell":  # The change is in, so the next commit starts afresh.
                    continue
            if is_owed or (matches(order["since"], step) and not (spares_prose and edits_prose)):
                owed |= 1 << index
        if step.outcome != "denied":
            self.owed, self.staged = owed, staged if owed else ""
        return bool(self.missing)

    def _is_stood_in_for(self, index: int, step: Step) -> bool:
        """A task that was not read may run anything, unless its name speaks of another job."""
        known = self.stand_ins[index] if self.stand_ins else {}
        if "direct" in known and matches(known["direct"], step):
            return True
        if not (words := duties.words_of(self.orders[index]["step"])):
            return False
        jobs = ("", job_of(" ".join(words)))
        for command in step.commands:
            tasks = known.get("tasks", {}) if step.is_at_top(command) else {}
            if any(tasks.get(task, job_of(task) in jobs) for task in tasks_of(command)):
                return True
        return False


def _patterns_in(predicate: Predicate) -> list[Predicate]:
    own = [predicate["command"]] if "command" in predicate else []
    return own + [each for option in predicate.get("any", ()) for each in _patterns_in(option)]


def matches(predicate: Predicate, step: Step) -> bool:
    for key, value in predicate.items():  # noqa: SIM110 - twice as fast as `all`, in the hottest loop
        if not _TESTS[key](value, step):
            return False
    return True


def can_guard(check: Check) -> bool:
    """A guard runs before the call, so it cannot depend on a result or on a prompt."""
    return not any(
        _uses(check[part], ("outcome", "error", "prompt")) for part in ("when", "mistake")
    )


def _uses(predicate: Predicate, keys: tuple[str, ...]) -> bool:
    orders = duties.orders_of({"mistake": predicate})
    inner = [*predicate.get("any", ()), *(part for order in orders for part in order.values())]
    if "not" in predicate:
        inner.append(predicate["not"])
    return any(key in predicate for key in keys) or any(_uses(each, keys) for each in inner)


def command_matches(pattern: Predicate, command: shell.Command) -> bool:
    starts = pattern.get("starts", ())
    argv = command.argv
    if argv[0] == "git" and len(starts) > 1 and starts[1][:1] != "-":
        argv = shell.past_git_options(argv)
    if len(argv) < len(starts) or not all(map(_like, argv, starts)):
        return False
    rest = argv[len(starts) :]
    return (
        all(_has(rest, word) for word in pattern.get("has", ()))
        and not any(_has(rest, word) for word in pattern.get("lacks", ()))
        and not any(name in command.env for name in pattern.get("lacks_env", ()))
        and ("launcher" not in pattern or pattern["launcher"] in command.launchers)
        and ("outside" not in pattern or not _like_path(command.folder, pattern["outside"]))
        and ("operands" not in pattern or len(leading_operands(rest)) >= pattern["operands"])
        and (
            "unquoted" not in pattern
            or any(
                word == typed and _like(word, pattern["unquoted"])
                for word, typed in zip(command.argv, command.typed, strict=True)
            )
        )
    )


def leading_operands(words: Sequence[str]) -> list[str]:
    """The longest run of words before `--` that are neither options nor an option's value."""
    best: list[str] = []
    run: list[str] = []
    after_option = False
    for word in words:
        if word == "--":
            break
        if word.startswith("-"):
            run = []
        elif not after_option:
            run.append(word)
            best = max(best, run, key=len)
        after_option = word.startswith("-") and "=" not in word
    return best


def _like(word: str, pattern: str) -> bool:
    if "*" in pattern or "?" in pattern or "[" in pattern:
        return fnmatchcase(word, pattern)
    return word == pattern


def _has(words: Sequence[str], pattern: str) -> bool:
    """`--flag=value` counts as `--flag`."""
    with_a_value = pattern + "="
    for word in words:  # noqa: SIM110 - as in `matches`
        if _like(word, pattern) or word.startswith(with_a_value):
            return True
    return False


def _like_path(path: str, pattern: str) -> bool:
    """A relative pattern matches at any depth, so that it holds in every checkout."""
    path = path.replace("\\", "/")
    return fnmatchcase(path, pattern) or fnmatchcase(path, "*/" + pattern)


def _has_arguments(wanted: Mapping[str, str], step: Step) -> bool:
    given = step.arguments
    return all(
        name in given and _like(str(given[name]).lower(), pattern.lower())
        for name, pattern in wanted.items()
    )


def _says(words: Sequence[str], step: Step) -> bool:
    return step.tool == "prompt" and all(word.lower() in step.text.lower() for word in words)


def _shows(signature: str, step: Step) -> bool:
    """The parts of a signature, split at `*`, appear in order on one line of the output."""
    if not step.error:
        return False
    parts = signature.lower().split("*")
    error = step.error.lower()
    if not all(part in error for part in parts):
        return False
    for line in error.splitlines():
        at = 0
        for part in parts:
            at = line.find(part, at)
            if at < 0:
                break
            at += len(part)
        else:
            return True
    return False


_TESTS: dict[str, Callable[[Any, Step], bool]] = {
    "tool": lambda kinds, step: step.tool in kinds,
    "name": lambda pattern, step: _like(step.name, pattern),
    "command": lambda pattern, step: any(command_matches(pattern, c) for c in step.commands),
    "arguments": _has_arguments,
    "path": lambda pattern, step: any(_like_path(path, pattern) for path in step.paths),
    "branch": lambda patterns, step: any(_like(step.branch, pattern) for pattern in patterns),
    "prompt": _says,
    "outcome": lambda outcomes, step: step.outcome in outcomes,
    "error": _shows,
    "any": lambda options, step: any(matches(option, step) for option in options),
    "not": lambda predicate, step: not matches(predicate, step),
    "without": lambda order, step: True,  # Needs the session's history: see `Watch`.
}
