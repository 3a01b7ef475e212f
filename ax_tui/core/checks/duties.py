"""What a check that is owed before a commit asks for, and which changes it bears on."""

from __future__ import annotations

from ax_tui.core.file_kinds import is_prose
from ax_tui.core.shell.parser import Command, past_git_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_READS_PROSE = ("markdown", "mdl", "docs", "mdbook", "sphinx", "spell", "typos", "vale", ":md")
_TAKES_A_VALUE = ("--message", "--file", "--author", "--date", "--fixup", "--trailer", "--cleanup")


def orders_of(check: dict[str, Any]) -> list[dict[str, Any]]:
    orders = check["mistake"].get("without", [])
    return orders if isinstance(orders, list) else [orders]


def words_of(step: dict[str, Any]) -> list[str]:
    """The command that a step asks for, in its first spelling."""
    if "any" in step:
        return words_of(step["any"][0])
    return list(step.get("command", {}).get("starts", ()))


def spares_prose(order: dict[str, Any]) -> bool:
    """Whether a change to prose alone leaves a duty unowed.

    It is due after any edit, and its command is not one that checks documents.
    """
    name = " ".join(words_of(order["step"]))
    return order["since"] == {"tool": ["edit"]} and not any(each in name for each in _READS_PROSE)


def follow_staging(staged: str, commands: Sequence[Command]) -> tuple[str, bool]:
    """What is staged after these ("", "prose" or "code"), and whether all that they commit is prose."""
    commits = []
    for command in commands:
        argv = past_git_options(command.argv)
        verb, words = argv[1:2] if argv[0] == "git" else [], argv[2:]
        if verb in (["add"], ["rm"], ["mv"]):
            paths = [word for word in words if word[:1] != "-"]
            staged = "prose" if staged != "code" and _are_prose(paths) else "code"
        elif verb == ["reset"] or (verb == ["restore"] and "--staged" in words):
            staged = ""  # What is left is not known, so the next `git add` decides.
        elif verb == ["commit"]:
            paths = _committed_by(words)
            commits.append(_are_prose(paths) if paths else staged == "prose")
            staged = staged if paths else ""
    return staged, bool(commits) and all(commits)


def _are_prose(paths: Sequence[str]) -> bool:
    return bool(paths) and all(
        is_prose(path) or path.rstrip("/") in ("doc", "docs") for path in paths
    )


def _committed_by(words: Sequence[str]) -> list[str]:
    """The paths among the arguments of `git commit`. Its `-a` is every path."""
    paths, is_a_value = [], False
    for word in words:
        flags, takes, joined = (
            word[1:].partition("m") if word[:1] == "-" != word[1:2] else ("", "", "")
        )
        if is_a_value:
            is_a_value = False
        elif word[:1] != "-":
            paths.append(word)
        else:
            paths += ["."] * (word == "--all" or "a" in flags)
            wants_one = bool(takes) or flags.endswith(("F", "C", "c"))
            is_a_value = word in _TAKES_A_VALUE or (wants_one and not joined)
    return paths
