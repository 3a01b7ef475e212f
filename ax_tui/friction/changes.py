"""Name the difference between a command that failed and a later one that may be its fix."""

import re
from difflib import SequenceMatcher
from typing import Literal

from msgspec import Struct

from ax_tui.friction import commands as cmd
from ax_tui.friction.diagnosis import Diagnosis, option_named
from ax_tui.rules.checks import leading_operands
from ax_tui.rules.shell import Command

Kind = Literal[
    "start",
    "options",
    "variable",
    "folder",
    "quoting",
    "fewer",
    "argument",
    "file",
    "instead",
    "first",
]
MAX_WRAPPER_WORDS = 5
_NUMBER = re.compile(r"\b\d{2,}\b|\b[0-9a-f]{7,40}\b")


class Change(Struct, frozen=True):
    """`old` and `new` are the words that differ, free of paths and numbers.

    start: a wrapper, program or subcommand. fewer: fewer arguments. argument: another value,
    path or URL shape. file: a script file for an inline one. instead: another command
    for the same job. first: the same command, after another one.
    """

    kind: Kind
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """Equal for the same cure, whatever it was applied to."""
        words = self.new
        if self.kind == "start":
            words = tuple(word for word in self.new if word not in self.old)
        return f"{self.kind}:{' '.join(words)}"


def compare(wrong: Command, right: Command, diagnosis: Diagnosis) -> Change | None:
    """The small change that turns one command into the other, if there is one."""
    subject, symptom = diagnosis.subject, diagnosis.symptom
    if symptom == "missing_program" and subject in wrong.launchers:
        same = cmd.head(wrong) == cmd.head(right) and subject not in right.launchers
        return Change("start", (subject,), ()) if same else None
    if (
        cmd.head(wrong) == cmd.head(right)
        and wrong.argv[: _reach(wrong, diagnosis)] == right.argv[: _reach(wrong, diagnosis)]
    ):
        return _same_start(wrong, right, diagnosis)
    if reach := _reach(wrong, diagnosis):
        return _new_start(wrong, right, reach, subject)
    if cmd.is_text_tool(right) and cmd.is_text_tool(wrong):
        return None
    if symptom == "other" and wrong.argv[0] in right.argv[1:2] and not cmd.is_text_tool(right):
        return Change("start", (wrong.argv[0],), tuple(right.argv[:2]))  # Whatever it then runs.
    change = _new_start(wrong, right, len(cmd.head(wrong)), "")
    return change if change and _does_the_same_job(wrong, right, change) else None


def _reach(wrong: Command, diagnosis: Diagnosis) -> int:
    """How many words it takes to get to a program or subcommand that is missing."""
    is_missing = diagnosis.symptom in ("bad_subcommand", "missing_program") or (
        diagnosis.symptom == "missing_path" and diagnosis.subject == wrong.argv[0]
    )
    return wrong.argv.index(diagnosis.subject) + 1 if is_missing else 0


def _new_start(wrong: Command, right: Command, length: int, subject: str) -> Change | None:
    old, argv = wrong.argv[:length], right.argv
    if argv[:length] == old:
        return _same_command_elsewhere(wrong, right)
    if cmd.is_look_around(right) and not cmd.is_look_around(wrong):
        return None
    # A wrapper added or dropped: the last word of the old start is still there.
    for index in reversed(range(min(len(argv), MAX_WRAPPER_WORDS + length))):
        if argv[index] == old[-1] or (subject and _stands_in(old[-1], argv[index])):
            new = argv[: index + 1]
            is_about_it = (
                argv[index + 1 : index + 2] in (["list"], ["install"], ["find"])
                and argv[index + 1] not in wrong.argv
            )
            return (
                Change("start", tuple(old), tuple(new))
                if _can_run(old, new) and not is_about_it
                else None
            )
    if subject and length > 1 and argv[: length - 1] == old[:-1] and len(argv) >= length:
        renamed = _shares_a_part(subject, argv[length - 1])
        return Change("start", tuple(old), tuple(argv[:length])) if renamed else None
    return _other_program(wrong, right, length)


def _can_run(old: list[str], new: list[str]) -> bool:
    """Whether the words put in front can be a wrapper, and do not merely mention the old start."""
    added = [word for word in new[:-1] if word not in old]
    mentions = {"install", "add", "remove", "uninstall", "git", "gh", "man", "chmod", "rm"}
    has_option = any(
        word.startswith("--") and word not in ("--", "--with", "--from") for word in added
    )
    is_sibling = len(old) == len(new) == 3 and old[0] == new[0] and old[-1] == new[-1]
    return mentions.isdisjoint(added) and not has_option and not is_sibling


def _other_program(wrong: Command, right: Command, length: int) -> Change | None:
    """Another program, given the same subcommand or module, or doing the same kind of check."""
    old, new, rest = wrong.argv[:length], cmd.head(right), wrong.argv[length:]
    if cmd.program(right) in (cmd.program(wrong), "git", "gh") or not rest:
        return None
    if rest == right.argv:
        return Change("start", (*old, rest[0]), (rest[0],))
    if rest[0] == "-m" and rest[1:2] == new[-1:]:
        return Change("start", tuple(wrong.argv[: length + 2]), tuple(new))
    if rest[0] in new[1:]:
        return Change("start", tuple(old), tuple(new[: new.index(rest[0], 1)]))
    is_alike = cmd.is_verification(wrong) and cmd.is_verification(right)
    if rest == right.argv[len(new) :] and (is_alike or new[-1] in cmd.RUNS_ANOTHER):
        return Change("start", tuple(old), tuple(new))
    return None


def _stands_in(old: str, new: str) -> bool:
    """`python3` or `.venv/bin/python` for `python`, `db_migrate` for `db:migrate`."""
    old, new = (word.rpartition("/")[2].lower() for word in (old, new))
    letters = ["".join(filter(str.isalpha, word)) for word in (old, new)]
    return letters[0] == letters[1] or (len(old) > 2 and new in (f"g{old}", f"{old}w"))


def _shares_a_part(old: str, new: str) -> bool:
    return SequenceMatcher(None, old, new).find_longest_match().size >= 4


def _does_the_same_job(wrong: Command, right: Command, change: Change) -> bool:
    """With no error to say what was wrong, only an otherwise equal command is convincing."""
    before, after = wrong.argv[len(change.old) :], right.argv[len(change.new) :]
    wrapped = change.old[-1] == change.new[-1] or _stands_in(change.old[0], change.new[0])
    return wrapped and _similar(before, after)


def _similar(one: list[str], other: list[str]) -> bool:
    return SequenceMatcher(None, one, other).ratio() >= 0.5


def _same_start(wrong: Command, right: Command, diagnosis: Diagnosis) -> Change | None:
    symptom, subject = diagnosis.symptom, diagnosis.subject
    if elsewhere := _same_command_elsewhere(wrong, right):
        return elsewhere
    if wrong.argv == right.argv:
        return Change("quoting") if wrong.typed != right.typed else None
    old, new = cmd.options(wrong), cmd.options(right)
    dropped = tuple(dict.fromkeys(each for each in old if each not in new))
    added = tuple(dict.fromkeys(each for each in new if each not in old))
    start = len(cmd.head(wrong))
    before, after = (leading_operands(each.argv[start:]) for each in (wrong, right))
    if (
        {"-e", "-c"} & set(dropped)
        and len(right.argv) > start
        and "syntax" in diagnosis.line.lower()
    ):
        return Change("file", tuple({"-e", "-c"} & set(dropped)))
    if symptom == "bad_option":
        option = option_named(subject, wrong)
        # A viewer without its option shows something else, so only a replacement is a fix.
        gives_up = cmd.is_text_tool(wrong) and len(added) != 1
        if option not in dropped or gives_up or not _similar(wrong.argv, right.argv):
            return None
        return Change("options", (option or subject,), added if len(added) == 1 else ())
    if symptom == "bad_argument" and subject in before[1:]:
        return (
            Change("fewer", (str(before.index(subject) + 1),)) if len(after) < len(before) else None
        )
    if symptom in ("unmatched_glob", "missing_program", "bad_subcommand"):
        return None
    if (dropped or added) and len(dropped) + len(added) <= 3 and _keeps_target(wrong, right):
        return Change("options", dropped, added)
    return (
        _other_argument(wrong.argv[start:], right.argv[start:], diagnosis)
        if not dropped and symptom != "bad_argument"
        else None
    )


def _other_argument(before: list[str], after: list[str], diagnosis: Diagnosis) -> Change | None:
    """One short argument replaced, added or left out, and nothing else."""
    edits = [
        each for each in SequenceMatcher(None, before, after).get_opcodes() if each[0] != "equal"
    ]
    if len(edits) != 1:
        return None
    _, old_start, old_end, new_start, new_end = edits[0]
    old, new = before[old_start:old_end], after[new_start:new_end]
    if len(old) > 1 or len(new) > 1 or any(len(word) > 120 or " " in word for word in (*old, *new)):
        return None
    if old and new and "/" in old[0] and diagnosis.symptom != "missing_path":
        old, new = _differing_parts(old[0], new[0])
    old, new = ([_NUMBER.sub("N", word) for word in each] for each in (old, new))
    is_blamed = not old or diagnosis.symptom != "missing_path" or old[0] in diagnosis.line
    return (
        Change("argument", tuple(old), tuple(new))
        if old != new and is_blamed and (new or diagnosis.subject)
        else None
    )


def _differing_parts(old: str, new: str) -> tuple[list[str], list[str]]:
    """Two URLs, from the last segment that they share."""
    before, after = old.split("/"), new.split("/")
    shared = next(
        (n for n, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), 0
    )
    keep = max(0, shared - 1)
    lead = "…/" if keep else ""
    return [lead + "/".join(before[keep:])], [lead + "/".join(after[keep:])]


def _keeps_target(wrong: Command, right: Command) -> bool:
    before, after = ([w for w in each.argv if not w.startswith("-")] for each in (wrong, right))
    return after[: len(before)] == before or SequenceMatcher(None, before, after).ratio() >= 0.7


def with_values(change: Change, right: Command) -> tuple[str, ...]:
    """The new options or variables as they were typed, since a name alone may not be the fix."""
    if change.kind == "variable":
        return tuple(f"{name}={right.env[name]}" for name in change.new)
    if change.kind == "argument" and change.new == ("",):
        at = right.argv.index("")
        return tuple(right.typed[at - 1 : at + 1])
    if change.kind != "options" or change.old:
        return ()
    given: list[str] = []
    for word, following in zip(right.typed, [*right.typed[1:], "-"], strict=True):
        if word.partition("=")[0] in change.new:
            given += [word] if "=" in word or following[0] == "-" else [word, following]
    return tuple(given)


def _same_command_elsewhere(wrong: Command, right: Command) -> Change | None:
    if not _similar(wrong.argv, right.argv):
        return None
    if names := sorted(name for name in right.env if name.isupper() and name not in wrong.env):
        return Change("variable", (), tuple(names))
    return None
