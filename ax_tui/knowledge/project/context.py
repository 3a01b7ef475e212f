"""What to know before starting work in a checkout."""

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core import git
from ax_tui.core.places import Place
from ax_tui.core.shell import commands as cmd
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.project.entry_points import EntryPoints, Step, language_of, steps_in
from ax_tui.knowledge.project.instructions import Instructions, accepted_in
from ax_tui.knowledge.project.manifests import Manifest, stack_of
from ax_tui.lessons.insights import VIEWS, Insight
from ax_tui.store.graph import activity, session_lists
from ax_tui.store.graph.activity import CHECK_KINDS, KnownCommand

RECENT_SESSIONS = 30
MAX_FRICTION = 5
MAX_CHECKS = 8
MAX_OTHER_COMMANDS = 5


class GitState(Struct, frozen=True):
    """`problem` says why git could not be asked."""

    branch: str = ""
    changed: list[str] = []
    commits: list[git.LoggedCommit] = []
    problem: str | None = None


class Context(Struct, frozen=True):
    """`lessons` are the accepted ones, by id."""

    scope: Scope
    stack: list[Manifest]
    git: GitState
    commands: list[KnownCommand]
    lessons: dict[str, str]
    friction: list[Insight]


def context_of(scope: Scope) -> Context:
    recent = replace(scope, since=session_lists.recent_since(scope.repository, RECENT_SESSIONS))
    instructions = Instructions(scope)
    stack = (
        [_allowed(each, instructions) for each in stack_of(scope.checkout)]
        if scope.checkout
        else []
    )
    return Context(
        scope,
        stack,
        _git_state(scope.checkout),
        _commands(scope, stack, instructions),
        _lessons(scope.repository),
        VIEWS["friction"].findings(recent, MAX_FRICTION),
    )


def _git_state(checkout: str | None) -> GitState:
    if checkout is None:
        return GitState(problem="The checkout is not on this machine.")
    branch = Place(checkout).branch
    try:
        return GitState(branch, git.changed_files(checkout), git.last_commits(checkout, 3))
    except git.GitError as error:
        return GitState(branch, problem=str(error))


def _allowed(manifest: Manifest, instructions: Instructions) -> Manifest:
    checks = {
        kind: command
        for kind, command in manifest.checks.items()
        if not instructions.discourage(command, manifest.folder)
    }
    return replace(manifest, checks=checks)


def _commands(
    scope: Scope, stack: list[Manifest], instructions: Instructions
) -> list[KnownCommand]:
    entry_points = EntryPoints(scope.checkout) if scope.checkout else None
    languages = {manifest.language for manifest in stack} - {""}
    named = [cmd.head(each.command) for each in instructions.named]

    def is_tied_to_the_project(step: Step) -> bool:
        """Its own script or task, a job for its toolchain, or a tool that its guidance names."""
        head = cmd.head(step.command)
        if head[-1] in cmd.RUNS_ANOTHER or cmd.is_look_around(step.command):
            return False
        if entry_points and entry_points.is_own(step):
            return True
        if language := language_of(head[0]):
            return language in languages and not language_of(head[-1])
        return head in named and head[0] not in ("git", "gh")

    checks: dict[tuple[str, ...], KnownCommand] = {}
    others = []
    for known in activity.known_commands(scope.repository or ""):
        for step in steps_in(known.command, known.folder)[:1]:
            is_gone = entry_points and entry_points.lacks(step)
            lacks_its_files = step.command.argv[-1] == "--"
            if is_gone or lacks_its_files or instructions.discourage(known.command, known.folder):
                continue
            if known.kind in CHECK_KINDS:
                checks.setdefault(step.key, known)
            elif known.sessions > 1 and is_tied_to_the_project(step):
                others.append(known)
    return list(checks.values())[:MAX_CHECKS] + others[:MAX_OTHER_COMMANDS]


def _lessons(repository: str | None) -> dict[str, str]:
    """A lesson on trial is left out, or the half of sessions that go without it would read it here."""
    return {
        experiment.lesson: experiment.draft.text
        for experiment in accepted_in(repository)
        if experiment.trial_seed is None
    }
