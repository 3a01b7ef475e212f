"""Checks that work must pass, and the lesson "run this before you commit"."""

import re

from ax_tui.friction import commands as cmd
from ax_tui.friction.wording import Predicate, any_of, check_of, literal
from ax_tui.rules.shell import Command

KINDS = {
    "lint": re.compile(
        r"lint|clippy|rubocop|\bruff\b|flake8|\bvet\b|pre-commit|checkstyle|\bbiome\b",
        re.IGNORECASE,
    ),
    "format": re.compile(r"fmt|format|prettier|\bblack\b|spotless", re.IGNORECASE),
    "types": re.compile(r"type.?check|type errors?|\btsc\b|mypy|pyright", re.IGNORECASE),
    "tests": re.compile(r"\w*tests?\b|\brspec\b|\bjest\b", re.IGNORECASE),
    "build": re.compile(r"\bbuild|compil", re.IGNORECASE),
}
_FIXES = re.compile(r"fix\b|--write\b|^-w$|autocorrect|apply\b", re.IGNORECASE)
COMMIT: Predicate = any_of(
    {"command": {"starts": [*wrapper, "git", "commit"]}} for wrapper in ([], ["*"])
)


def words_of(command: Command) -> list[str]:
    """The command's name, with the option that makes it a fixer if it has one."""
    return [*cmd.head(command), *(each for each in cmd.options(command) if _FIXES.search(each))]


def kind_of(command: Command) -> str | None:
    if cmd.is_look_around(command) or {"git", "gh"} & set(command.argv[:2]):
        return None
    name = " ".join([cmd.program(command), *cmd.head(command)[1:]])
    return next((kind for kind, pattern in KINDS.items() if pattern.search(name)), None)


def is_fixer(command: Command) -> bool:
    kind, only_looks = (
        kind_of(command),
        any("check" in word or "verify" in word for word in command.argv[1:]),
    )
    return (kind == "format" and not only_looks) or (
        kind != "tests" and bool(_FIXES.search(" ".join(words_of(command))))
    )


def is_commit(command: Command) -> bool:
    return any(command.argv[n : n + 2] == ["git", "commit"] for n in (0, 1))


def before_commit(words: list[str]) -> Predicate:
    """A commit, with no run of this command since the last edit."""
    starts = [literal(word) for word in words if word[0] != "-" or word == "-m"]
    return check_of(
        COMMIT, {"without": {"step": {"command": {"starts": starts}}, "since": {"tool": ["edit"]}}}
    )
