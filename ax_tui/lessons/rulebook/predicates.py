"""Predicates for the commands that a written rule names."""

from collections.abc import Sequence
from itertools import permutations

from ax_tui.core.checks.builders import Predicate, any_of, literal
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import partial_runs
from ax_tui.core.shell.parser import Command

EDIT: Predicate = {"tool": ["edit"]}
_RUNNERS = ("uv", "poetry", "pdm", "npm", "pnpm", "yarn", "npx", "bunx", "bundle")


def git(verb: str, **more: object) -> Predicate:
    return {"command": {"starts": ["git", verb], **more}}


PUSH = git("push")
PULL_REQUEST = any_of(
    {"command": {"starts": [*wrapper, *words, "create"]}}
    for words in (["gh", "pr"], ["glab", "mr"])
    for wrapper in ([], ["*"])
)
FORCED_PUSH = any_of(git("push", has=[each]) for each in ("--force", "-f", "+*"))
SKIPS_HOOKS = any_of(
    [{"command": {"has": ["--no-verify"]}}, git("commit", has=["-n"]), git("commit", has=["-nm"])]
)


def push_to(branch: str) -> Predicate:
    """A predicate for a push to a branch. It names the branch, or names none while on it."""
    named = (git("push", has=[each]) for each in (branch, f"+{branch}", f"*:{branch}"))
    elsewhere = any_of(
        [git("push", operands=2), git("push", has=["-u"]), git("push", has=["--tags"])]
    )
    return any_of([*named, {"branch": [branch], **PUSH, "not": elsewhere}])


def loosely(command: Command, has: Sequence[str] = ()) -> Predicate:
    """The same task, however it is started."""
    words, task = (
        list(map(literal, each)) for each in (cmd.head(command), partial_runs.task_of(command))
    )
    starts = [[*wrapper, *words] for wrapper in ([], ["*"])] + [
        task,
        ["*", "-m", *task],
        ["*", "run", *task],
    ]
    return any_of(
        [
            *(
                {"command": {"starts": start, **({"has": list(has)} if has else {})}}
                for start in starts
            ),
            *({"command": {"starts": [runner], "has": [*task, *has]}} for runner in _RUNNERS),
        ]
    )


def exactly(command: Command) -> Predicate:
    """A predicate for this very command.

    With all of its options. Two letters behind one dash may come in either order.
    """
    head = cmd.head(command)
    starts, rest = list(map(literal, head)), list(map(literal, command.argv[len(head) :]))
    if not rest:
        return {"command": {"starts": starts}}
    is_a_pair = len(rest[0]) == 3 and rest[0][0] == "-" and rest[0][1:].isalpha()
    firsts = (
        ["-" + "".join(permutation) for permutation in permutations(rest[0][1:])]
        if is_a_pair
        else rest[:1]
    )
    return any_of({"command": {"starts": starts, "has": [first, *rest[1:]]}} for first in firsts)
