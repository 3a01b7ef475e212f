"""Name the difference between a command that failed and a later one that did the same job.

A command that drops or swaps anything that the error did not blame is another job, not a fix.
"""

from itertools import pairwise

from ax_tui.core.findings import Change
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command
from ax_tui.history.session.diagnosis import Diagnosis, option_named

MAX_WRAPPER_WORDS = 5
MAX_OPTIONS = 2


def compare(wrong: Command, right: Command, diagnosis: Diagnosis) -> Change | None:
    if wrong.argv == right.argv:
        return _around(wrong, right, diagnosis)
    if diagnosis.symptom == "work":  # The command was right, and the code was not.
        return None
    if diagnosis.symptom in ("missing_program", "bad_subcommand"):
        return _for_the_missing_word(wrong, right, diagnosis.subject)
    if wrong.argv[1:] == right.argv[1:] and _is_respelt(wrong.argv[0], right.argv[0]):
        return Change("start", tuple(wrong.argv[:1]), tuple(right.argv[:1]))
    extra = len(right.argv) - len(wrong.argv)
    if 0 < extra <= MAX_WRAPPER_WORDS and right.argv[extra:] == wrong.argv:
        is_run = not cmd.is_look_around(right) or cmd.is_look_around(wrong)
        return Change("start", (wrong.argv[0],), tuple(right.argv[: extra + 1])) if is_run else None
    return _options(wrong, right, diagnosis) if cmd.head(wrong) == cmd.head(right) else None


def _around(wrong: Command, right: Command, diagnosis: Diagnosis) -> Change | None:
    """The same words, quoted or started in another way."""
    if diagnosis.subject in wrong.launchers and diagnosis.subject not in right.launchers:
        return Change("start", (diagnosis.subject,))
    if added := [f"{name}={value}" for name, value in right.env.items() if name not in wrong.env]:
        return Change("variable", new=tuple(sorted(added)))
    return None


def _for_the_missing_word(wrong: Command, right: Command, missing: str) -> Change | None:
    """It was respelt, gained or lost a wrapper, or gave way to another program for the same arguments."""
    if missing not in wrong.argv or (cmd.is_look_around(right) and not cmd.is_look_around(wrong)):
        return None
    reach = wrong.argv.index(missing) + 1
    old, rest = wrong.argv[:reach], wrong.argv[reach:]
    for index, word in enumerate(right.argv[: reach + MAX_WRAPPER_WORDS]):
        new, left = right.argv[: index + 1], right.argv[index + 1 :]
        if new != old and _is_respelt(missing, word) and (_runs_it(old, new) or rest == left != []):
            return Change("start", tuple(old), tuple(new))
    shared = _shared_ending(rest, right.argv)
    dropped = rest[: len(rest) - len(shared)]
    if reach == 1 and shared and set(dropped) <= cmd.RUNS_ANOTHER and shared[0].isalpha():
        new = right.argv[: len(right.argv) - len(shared) + 1]
        if len(new) == 1 or new[-2] in cmd.RUNS_ANOTHER:
            return Change("start", (*old, *dropped, shared[0]), tuple(new))
    return None


def _runs_it(old: list[str], new: list[str]) -> bool:
    """Whether the words in front run the last one, and do not merely mention it."""
    before = new[:-1]
    keeps_the_old = len(old) > 1 and set(old[:-1]) <= set(before) and before[0] == old[0]
    is_a_wrapper = len(before) <= 1 or before[-1] in (*cmd.RUNS_ANOTHER, "--")
    return is_a_wrapper or (keeps_the_old and before[len(old) - 1].startswith("-"))


def _shared_ending(one: list[str], other: list[str]) -> list[str]:
    return next((one[n:] for n in range(len(one)) if other[n - len(one) :] == one[n:]), [])


def _is_respelt(old: str, new: str) -> bool:
    """`python3` or `.venv/bin/python` for `python`, `db_migrate` for `db:migrate`, `lint:web` for `lint`."""
    old, new = (word.rpartition("/")[2].lower() for word in (old, new))
    letters = ["".join(filter(str.isalpha, word)) for word in (old, new)]
    return letters[0] == letters[1] or new in (f"g{old}", f"{old}w") or new.startswith(f"{old}:")


def _options(wrong: Command, right: Command, diagnosis: Diagnosis) -> Change | None:
    """Options were added, or one that the error names was dropped, and the rest is as it was."""
    dropped = [word for word in wrong.argv if word not in right.argv]
    added = [word for word in right.argv if word not in wrong.argv]
    blamed = option_named(diagnosis.subject, wrong) if diagnosis.symptom == "bad_option" else None
    for word in dropped:
        name = word.partition("=")[0]
        is_named = name.startswith("--") and name[2:].lower() in diagnosis.line.lower()
        if not (name == blamed or is_named):
            return None
    # A viewer without its option shows something else.
    if (cmd.is_text_tool(wrong) and not added) or (added and not added[0].startswith("-")):
        return None
    is_small = 0 < len(dropped) + len(added) <= MAX_OPTIONS + 1
    return Change("options", tuple(dropped), tuple(added)) if is_small else None


def swapped_filter(
    failed: list[Command], wrong: Command, later: list[Command], right: Command
) -> Change | None:
    """Another program took the failed one's place in a pipe, and was fed by the same program and file."""
    feeders = [
        next((one for one, other in pairwise(line) if other is own), None)
        for line, own in ((failed, wrong), (later, right))
    ]
    before, after = feeders
    if not (before and after and before.then == after.then == "|"):
        return None
    is_fed_alike = (before.argv[0], before.argv[-1]) == (after.argv[0], after.argv[-1])
    is_new = all(cmd.program(command) != cmd.program(right) for command in failed)
    takes_only_options = all(
        word.startswith("-") and not word[1:].isdigit() for word in right.argv[1:]
    )
    if is_fed_alike and is_new and takes_only_options:
        return Change("start", tuple(wrong.argv), tuple(right.argv))
    return None
