"""Tests, builds and linters: which kind a command is, and whether it passed."""

import re

from ax_tui.core.checks.builders import Predicate, any_of
from ax_tui.core.events import Event
from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import partial_runs
from ax_tui.core.shell.parser import Command
from ax_tui.history.session.timeline import Timeline

KINDS = {
    "lint": lazy(
        r"lint|clippy|rubocop|\bruff\b|flake8|\bvet\b|pre-commit|checkstyle|\bbiome\b",
        re.IGNORECASE,
    ),
    "format": lazy(r"fmt|format|prettier|\bblack\b|spotless", re.IGNORECASE),
    "types": lazy(r"type.?check|type errors?|\btsc\b|mypy|pyright", re.IGNORECASE),
    "tests": lazy(r"\w*tests?\b|\brspec\b|\bjest\b", re.IGNORECASE),
    "build": lazy(r"\bbuild|compil", re.IGNORECASE),
}
_FIXES = lazy(r"fix\b|--write\b|^-w$|autocorrect|apply\b", re.IGNORECASE)
_ONLY_MENTIONS = lazy(
    r"^(?:\S*/)?(?:mkdir|rm|cp|mv|touch|chmod|curl|open|kill|pkill)\b|\b(?:git|install|add|checkout|latest)\b"
    r"|watch|deploy|publish|release|\b(?:serve|dev)\b"
)
_LEAVES_A_BRANCH = (
    ["git", "checkout"],
    ["git", "switch"],
    ["gh", "pr", "checkout"],
    ["git", "worktree"],
)
COMMIT: Predicate = any_of(
    {"command": {"starts": [*wrapper, "git", "commit"]}} for wrapper in ([], ["*"])
)


def kind_of(command: Command) -> str | None:
    if cmd.is_look_around(command) or {"git", "gh"} & set(command.argv[:2]):
        return None
    return _kind_named(" ".join([cmd.program(command), *cmd.head(command)[1:]]))


@cmd.remembered
def _kind_named(name: str) -> str | None:
    return next((kind for kind, pattern in KINDS.items() if pattern.search(name)), None)


def is_fixer(command: Command) -> bool:
    """A formatter, or a linter that was asked to fix what it finds."""
    kind, words = kind_of(command), [*cmd.head(command), *cmd.options(command)]
    only_looks = any("check" in word or "verify" in word for word in command.argv[1:])
    return (kind == "format" and not only_looks) or (
        kind != "tests" and any(map(_FIXES.search, words))
    )


def check_kind(command: Command) -> str | None:
    """What a command checks, or just `check` if its name does not say. None if it is no check."""
    command = partial_runs.plainly(command)
    name = " ".join(cmd.head(command))
    if _ONLY_MENTIONS.search(name):
        return None
    return kind_of(command) or ("check" if cmd.is_verification(command) else None)


def passed(timeline: Timeline, call: Event, command: Command) -> bool | None:
    """How one command of a shell line came out. None if it may not have run, or its result is hidden."""
    commands, diagnosis = timeline.commands(call), timeline.diagnosis(call)
    if call.outcome not in ("ok", "failed") or command.then == "&":
        return None
    if call.in_background:
        return None
    if diagnosis is None:
        return True if call.outcome == "ok" else None
    blamed = next((command for command in diagnosis.suspects if command in commands), None)
    if blamed is None or blamed is command:
        return False if blamed or len(commands) == 1 else None
    is_one_of_several = diagnosis.symptom == "work" and command in diagnosis.suspects
    ran_before = commands.index(command) < commands.index(blamed) and command.then == "&&"
    return True if ran_before and not is_one_of_several else None


def changes_branch(timeline: Timeline) -> bool:
    """If so, its recorded branch cannot be trusted: Codex records only the one that it began on."""
    return any(
        words == command.argv[start : start + len(words)]
        for call in timeline.calls
        if "checkout" in call.text or "switch" in call.text or "worktree" in call.text
        for command in timeline.commands(call)
        for words in _LEAVES_A_BRANCH
        for start in (0, 1)
    )
