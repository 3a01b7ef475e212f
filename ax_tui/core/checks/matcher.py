"""The matcher: does a check apply to a step, and is that step the mistake?

A check is JSON, described in docs/checks.md and validated by `rules.schema`. The same code
backtests history and judges a live call.
"""

from __future__ import annotations

from fnmatch import fnmatchcase

from ax_tui.core.shell import parser as shell

TYPE_CHECKING = False  # Importing `typing` would cost a hook more than the match does.
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    Check = dict[str, Any]
    Predicate = dict[str, Any]

VERSION = 1


class Step:
    """A tool call or a prompt, as a check sees it. `text` is the command line or the prompt."""

    __slots__ = (
        "_commands",
        "arguments",
        "branch",
        "error",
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

    @property
    def commands(self) -> list[shell.Command]:
        if self._commands is None:
            self._commands = shell.parse(self.text) if self.tool == "shell" else []
        return self._commands


class Watch:
    """Follows one session's steps for one check. `owed` is all the state that it needs."""

    __slots__ = ("check", "owed")

    def __init__(self, check: Check, owed: bool = False) -> None:
        self.check, self.owed = check, owed

    def see(self, step: Step) -> tuple[bool, bool]:
        """Whether the check applies to this step, and whether the step is the mistake."""
        applies = matches(self.check["when"], step)
        mistake = applies and matches(self.check["mistake"], step)
        if order := self.check["mistake"].get("without"):
            done = matches(order["step"], step)
            mistake = mistake and self.owed and not done
            self.owed = not done and (self.owed or matches(order["since"], step))
        return applies, mistake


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
    inner = [*predicate.get("any", ()), *predicate.get("without", {}).values()]
    if "not" in predicate:
        inner.append(predicate["not"])
    return any(key in predicate for key in keys) or any(_uses(each, keys) for each in inner)


def command_matches(pattern: Predicate, command: shell.Command) -> bool:
    starts = pattern.get("starts", ())
    argv = command.argv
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
                for word, typed in zip(argv, command.typed, strict=True)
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
    return any(_like(word, pattern) or word.startswith(pattern + "=") for word in words)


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
