"""What a command is for, and how to name it briefly."""

from functools import lru_cache

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.shell.parser import Command

_LOOKS = frozenset(
    """ls cat head tail grep egrep rg ag find fd which type whereis pwd echo printf wc nl tree stat file
    du df sort uniq cut tr awk sed jq tee less more diff cmp test [ [[ true false : sleep date command
    basename dirname realpath readlink env printenv ps pgrep lsof set source . read xargs column od xxd
    hexdump uname whoami wait exit break continue""".split()
)
_PRINTS_NO_CONTENTS = frozenset(
    "echo printf ls pwd which sleep date set source . true test [ wc".split()
)
_LOOKING_VERBS = frozenset(
    """status log diff show blame grep rev-parse rev-list ls-files ls-tree ls-remote merge-base describe
    view list checks remote help version which where info search""".split()
)
# Words after which the name of what really runs is still to come.
RUNS_ANOTHER = frozenset(("run", "exec", "x", "dlx", "tool", "-m"))
_TASK_SCRIPTS = frozenset(("manage.py", "./manage.py", "artisan", "bin/console"))
_SUBCOMMAND = lazy(r"[a-z][a-z0-9]*(?:[-:_][a-z0-9]+)*")
_NOUN_THEN_VERB = frozenset(("gh", "glab", "docker", "aws", "gcloud", "az"))
_TAKES_NO_SUBCOMMAND = _LOOKS | {"rm", "cp", "mv", "mkdir", "touch", "curl", "chmod", "kill", "ln"}
_PLUMBING = _LOOKS | {"mkdir", "rm", "mv", "cp", "touch", "kill"}
_VERIFIES = lazy(
    r"test|spec\b|lint|check|build|compile|clippy|\bvet\b|\btsc\b|mypy|pyright|ruff|rubocop|jest"
    r"|\bverify\b|^make$|^tox$"
)


# The same is asked of the same commands, a session at a time.
remembered = lru_cache(maxsize=4_096)


@remembered
def program(command: Command) -> str:
    return command.argv[0].rpartition("/")[2]


@remembered
def head(command: Command) -> list[str]:
    """The words that say what is being run, such as `git commit` or `npm run lint`."""
    argv, name = command.argv, program(command)
    if name in _TAKES_NO_SUBCOMMAND:
        return argv[:1]
    length, room = 1, 2 if name in _NOUN_THEN_VERB or argv[1:2] == ["git"] else 1
    while room and length < len(argv):
        word = argv[length]
        if word not in RUNS_ANOTHER and word not in _TASK_SCRIPTS:
            task = word.replace(".", ":") if name == "mix" else word
            if not _SUBCOMMAND.fullmatch(task) or len(word) > 30:
                break
            room -= 1
        length += 1
    return argv[:length]


@remembered
def options(command: Command) -> list[str]:
    """Option names, without their values."""
    words = (word.partition("=")[0] for word in command.argv[1:] if word.startswith("-"))
    return [word for word in words if word.strip("-") and " " not in word and len(word) < 40]


@remembered
def is_look_around(command: Command) -> bool:
    """Whether a command only looks. It shows something and changes nothing, so it is neither the work nor a fix."""
    if program(command) in _LOOKS:
        return not (program(command) == "sed" and any(o.startswith("-i") for o in options(command)))
    return asks_for_help(command) or not _LOOKING_VERBS.isdisjoint(head(command)[1:])


def shows_contents(command: Command) -> bool:
    """Whether a command's output is quoted text.

    It prints what a file, a diff or a log holds, which may be anything.
    """
    return is_look_around(command) and program(command) not in _PRINTS_NO_CONTENTS


def is_text_tool(command: Command) -> bool:
    return program(command) in _LOOKS


@remembered
def asks_for_help(command: Command) -> bool:
    return not {"--help", "-h", "--version"}.isdisjoint(command.argv) or command.argv[1:2] == [
        "help"
    ]


@remembered
def is_verification(command: Command) -> bool:
    """A test run, a build or a linter."""
    if is_look_around(command) or program(command) in ("git", "gh"):
        return False
    return _VERIFIES.search(" ".join([program(command), *head(command)[1:]])) is not None


def activates(command: Command) -> bool:
    """Whether a command activates an environment.

    It sets up the shell for what follows, as `source .venv/bin/activate` or `nvm use` does.
    """
    return command.argv[0] in ("source", ".") or command.argv[1:2] in (["use"], ["activate"])


def is_a_step(command: Command) -> bool:
    """Part of the work: not shell plumbing, and not a throwaway script."""
    name = program(command)
    if name in _PLUMBING or "$" in command.argv[0]:
        return False
    is_script = not {"-c", "-e", "-"}.isdisjoint(command.argv[1:4]) and name != "git"
    return not (is_script or asks_for_help(command))


def shown(command: Command, cwd: str = "", limit: int = 90) -> str:
    """The command as it was typed, with its long arguments left out."""
    words = [f"{name}={value}" for name, value in command.env.items() if len(value) < 120]
    limit += sum(map(len, words))
    for word in command.typed:
        word = word.replace(cwd + "/", "") if len(cwd) > 1 else word
        if len(word) > 48 or "\n" in word:
            quote = word[0] if word[0] in "'\"" and word[-1] == word[0] else ""
            bare = word.strip(quote) if quote else word
            is_path = "/" in bare and not any(c.isspace() or c in "'\"" for c in bare)
            word = quote + ("…/" + bare.rpartition("/")[2][-40:] if is_path else "…") + quote
        if words and sum(map(len, words)) + len(words) + len(word) > limit:
            return " ".join([*words, "…"]).replace("… …", "…")
        words.append(word)
    return " ".join(words)
