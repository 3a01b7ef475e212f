"""Why a command that looks like a mistake may be none. Where a guard cannot tell, it lets it through."""

from __future__ import annotations

from ax_tui.core.shell import parser as shell
from ax_tui.core.shell.flow import ALWAYS, AS_FALLBACK, NEVER
from ax_tui.core.shell.parser import Command
from ax_tui.core.shell.tasks import job_of, tasks_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

_PROBES = frozenset("which type whereis where command hash test [ [[".split())
_ONLY_NAME_A_COMMAND = _PROBES | {"echo", "printf", "man", "help", "tldr", "grep", "rg", "alias"}
_RUN_IT_ELSEWHERE = frozenset("ssh docker podman kubectl vagrant chroot wsl devcontainer".split())
_QUERIES = frozenset(("--help", "-h", "--version", "-version"))
_CHANGE_THE_SHELL = frozenset(
    "source . eval alias unalias unset declare typeset setopt unsetopt shopt ln cp mv chmod".split()
)
_SETS_UP = frozenset(
    """install i add sync ci use activate setup bootstrap link init shell shellenv env venv virtualenv
    update upgrade enable get download restore load local global default override build generate clone
    checkout switch pull up start""".split()
)
_CHOOSES_TOOLS = ("PATH", "HOME", "ROOT", "ENV", "VERSION", "TOOLCHAIN", "OPTIONS", "OPTS", "FLAGS")
_ONLY_REPORTS = ("true", ":", "echo", "printf", "exit", "return")


def folder_of(command: Command, arguments: Mapping[str, object]) -> str:
    """Where it works, from the session's folder: by the call's own argument, `cd`, and its options."""
    given = str(arguments.get("workdir") or "")
    folder = shell.folder_after(given, command.folder) if given else command.folder
    for name in ("GIT_DIR", "GIT_WORK_TREE"):
        if name in command.env:
            folder = shell.folder_after(folder, command.env[name])
    return shell.folder_named(command.argv, folder)


def is_nowhere_known(
    command: Command, line: Sequence[Command], arguments: Mapping[str, object]
) -> bool:
    """Whether a command runs in a place that cannot be told.

    Only the shell knows its folder, or the line may have just made a checkout there.
    """
    folder = folder_of(command, arguments)
    return shell.is_unresolved(folder) or (
        folder not in ("", ".")
        and any(
            each.argv[0] in ("git", "gh") and {"clone", "init"} & set(each.argv[1:3])
            for each in _before(command, line)
        )
    )


def is_not_run(command: Command, line: Sequence[Command], named: Collection[str]) -> bool:
    """Whether a command is in the line without surely running.

    It is only asked about, or may not run here. The words `named` by a check are no excuse.
    """
    program = command.argv[0]
    if command.runs == NEVER or _is_a_query(command, named):
        return True
    if program not in named and (program in _ONLY_NAME_A_COMMAND or program in _RUN_IT_ELSEWHERE):
        return True
    # The same program again, as in `git push || git push --force`, is a second try that is meant.
    return command.runs == AS_FALLBACK and not any(
        each.argv[0] == program and each.runs != AS_FALLBACK for each in _before(command, line)
    )


def _is_a_query(command: Command, named: Collection[str]) -> bool:
    words = command.typed[1:]
    if not words:
        return False
    asked = {"--help", "--dry-run"}.intersection(words) | _QUERIES.intersection(words[-1:])
    if words[0] in ("help", "--version") or words in (["version"], ["-V"]):
        asked.add(words[0])
    if words == ["-v"] and not job_of(command.argv[0]):  # To a test runner it means verbose.
        asked.add("-v")
    return any(word not in named for word in asked)


def may_escape_an_error(command: Command, line: Sequence[Command]) -> bool:
    """The line may change what the name resolves to or whether the error occurs, or allows for it."""
    before = _before(command, line)
    variables = [*command.env, *command.set_up]
    if command.runs != ALWAYS or {"export", f"{command.argv[0]}()"} & set(command.set_up):
        return True
    if any(name.endswith(_CHOOSES_TOOLS) for name in variables):
        return True
    following = line[len(before) + 1 : len(before) + 2]
    if command.then == "||" and any(each.argv[0] not in _ONLY_REPORTS for each in following):
        return True
    return any(map(_prepares, before))


def _prepares(command: Command) -> bool:
    program, words = command.argv[0], command.argv[1:4]
    if program in _CHANGE_THE_SHELL or (program in _PROBES and command.then in ("&&", "||")):
        return True
    if program == "set":
        return "-f" in words or "noglob" in words
    if program in _ONLY_NAME_A_COMMAND or (program == "git" and words[:1] == ["add"]):
        return False
    return (
        program in _SETS_UP
        or not _SETS_UP.isdisjoint(words)
        or any(job_of(task) in ("", "build") for task in tasks_of(command))
    )


def _before(command: Command, line: Sequence[Command]) -> Sequence[Command]:
    return line[: line.index(command)]
