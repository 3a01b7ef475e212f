"""How much of a check one run of it covers."""

import re

from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell.parser import Command

_RUNS_NOTHING = frozenset(
    "--collect-only --co --no-run --list -list --list-tests --listTests --dry-run --watch".split()
)
_SELECTS = frozenset(
    """-k -m -t -run -p -w -C --lf --last-failed --deselect --ignore --filter --grep --package --prefix --workspace
    --test --testNamePattern --changed --onlyChanged""".split()
)
_TAKES_NO_VALUE = re.compile(
    r"-[qvxsw]+|--(?:lf|last-failed|quiet|verbose|check|fix|write|strict|release|no-[\w-]+|)"
)
_EVERYTHING = frozenset((".", "./", "./...", "run"))
_CHECK_VERBS = frozenset(("check", "lint", "format", "fmt", "ci"))
_PROJECT_FILE = re.compile(r"\.(?:xcodeproj|xcworkspace|sln|toml|ini|cfg)$|tsconfig")


def runs_nothing(command: Command) -> bool:
    return not _RUNS_NOTHING.isdisjoint(cmd.options(command))


def _naming_words(command: Command) -> list[str]:
    """With the subcommand of a tool that a runner starts, as in `uv run ruff check`."""
    head = cmd.head(command)
    is_started = len(head) > 1 and (head[-2] in cmd.RUNS_ANOTHER or head[-2] in ("npx", "bunx"))
    following = command.argv[len(head) : len(head) + 1]
    return head + following if is_started and _CHECK_VERBS.issuperset(following) else head


def narrowing(command: Command) -> list[int]:
    """The places in `argv` of the words that pick out some files, packages or tests."""
    argv, found = command.argv, []
    plain = plainly(command)
    for index in range(len(_naming_words(plain)) + len(argv) - len(plain.argv), len(argv)):
        word, before = argv[index], argv[index - 1]
        is_a_value = (
            before.startswith("-") and "=" not in before and not _TAKES_NO_VALUE.fullmatch(before)
        )
        if word.startswith("-"):
            picks = word.partition("=")[0] in _SELECTS and not _PROJECT_FILE.search(
                "".join(argv[index : index + 2])
            )
            picks &= not (word == "-w" and "fmt" in argv[0])
        elif is_a_value:
            picks = index - 1 in found
        else:
            picks = word not in _EVERYTHING and not _PROJECT_FILE.search(word)
        if picks:
            found.append(index)
    return found


def in_full(command: Command, needs_files: bool) -> Command:
    """The same check, without what narrowed it on this occasion."""
    narrow = narrowing(command)
    kept = [index for index in range(len(command.argv)) if index not in narrow]
    stand_in = ["./..." if cmd.program(command) == "go" else "."] * bool(
        narrow and (needs_files or cmd.program(command) == "go")
    )
    argv, typed = (
        [words[index] for index in kept] + stand_in for words in (command.argv, command.typed)
    )
    return Command(argv, typed, command.env, command.folder, "")


def plainly(command: Command) -> Command:
    """A command as one would recommend it. Without a runner's own options, as in `uv run --frozen pytest`."""
    argv = command.argv
    while len(argv) > 2 and argv[1] == "run" and argv[2].startswith("--"):
        argv = [*argv[:2], *argv[3:]]
    return command if argv is command.argv else Command(argv, argv, command.env, command.folder, "")


def task_of(command: Command) -> list[str]:
    """The same for `npm test` and `npm run test`, and for `pytest` however it is started."""
    words = [word.rpartition("/")[2] for word in _naming_words(plainly(command))]
    starts = [index + 1 for index, word in enumerate(words[:-1]) if word in cmd.RUNS_ANOTHER]
    is_a_script = len(words) > 1 and words[0] in ("npm", "pnpm", "yarn", "npx", "bunx")
    return words[max(starts, default=int(is_a_script)) :]
