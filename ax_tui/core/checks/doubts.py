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
_CHANGE_THE_SHELL = frozenset("source . eval alias unalias unset hash ln cp mv chmod".split())
_CHANGE_NO_TOOL = frozenset(
    """ls cat head tail find pwd wc stat diff sort uniq cut tr awk sed jq tee date sleep true false : exit
    clear mkdir touch rm""".split()
)
_GIT_CHANGES_FILES = frozenset(
    "clone checkout switch pull merge rebase restore reset stash apply submodule worktree config".split()
)
_GIT_KEEPS_A_LIST = frozenset("stash worktree remote notes reflog".split())
_GIT_REHEARSES = frozenset("push clean add rm mv".split())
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
    if command.argv[0] == "git":
        asked |= _looks_only(shell.past_git_options(command.argv)[1:])
    return any(word not in named for word in asked)


def _looks_only(words: Sequence[str]) -> set[str]:
    """What makes a git command change nothing, as in `stash list` and `clean -nd`."""
    verb, *rest = words or [""]
    if verb in _GIT_REHEARSES:
        return {word for word in rest if word[:1] == "-" and word[1:].isalpha() and "n" in word}
    return {"list", "show"}.intersection(rest[:1]) if verb in _GIT_KEEPS_A_LIST else set()


def may_escape_an_error(command: Command, line: Sequence[Command]) -> bool:
    """The line may change what the name resolves to or whether the error occurs, or allows for it."""
    before = _before(command, line)
    variables = [*command.env, *command.set_up]
    if command.runs != ALWAYS or {"export", f"{command.argv[0]}()"} & set(command.set_up):
        return True
    if any(name.upper().endswith(_CHOOSES_TOOLS) for name in variables):
        return True
    following = line[len(before) + 1 : len(before) + 2]
    if command.then == "||" and any(each.argv[0] not in _ONLY_REPORTS for each in following):
        return True
    return any(map(_prepares, before))


def _prepares(command: Command) -> bool:
    """Anything may set a tool up, except what is known only to look, to edit or to check."""
    program, words = command.argv[0], command.argv[1:]
    if program in _CHANGE_THE_SHELL:
        return True
    if program in _PROBES:
        return command.then in ("&&", "||")
    if program == "set":
        return "-f" in words or "noglob" in words
    if program == "git":
        return not _GIT_CHANGES_FILES.isdisjoint(shell.past_git_options(command.argv)[1:2])
    if program in _CHANGE_NO_TOOL or program in _ONLY_NAME_A_COMMAND or _is_a_query(command, ()):
        return False
    # In `pip install pytest` the last word names a package, and in `uv run pytest` a job.
    named = words[1:2] if words[:1] in (["run"], ["exec"], ["-m"]) else words[:1]
    return any(
        job_of(name) in ("", "build") for name in tasks_of(command) or [" ".join([program, *named])]
    )


def _before(command: Command, line: Sequence[Command]) -> Sequence[Command]:
    return line[: line.index(command)]
