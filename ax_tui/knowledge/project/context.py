"""What to know before starting work in a checkout."""

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.core import git
from ax_tui.core.places import Place
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.project.manifests import Manifest, stack_of
from ax_tui.lessons.insights import VIEWS, Insight
from ax_tui.store.graph import activity, session_lists
from ax_tui.store.graph.activity import CHECK_KINDS, KnownCommand
from ax_tui.store.ledger import experiments, repositories

RECENT_SESSIONS = 30
MAX_FRICTION = 5
MAX_CHECKS = 8
MAX_OTHER_COMMANDS = 5
_EVERYWHERE = frozenset(
    ("git", "gh", "curl", "cd", "python", "python3", "node", "bash", "sh", "ax")
)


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
    return Context(
        scope,
        stack_of(scope.checkout) if scope.checkout else [],
        _git_state(scope.checkout),
        _commands(scope.repository or ""),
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


def _commands(repository: str) -> list[KnownCommand]:
    known = activity.known_commands(repository)
    checks = [each for each in known if each.kind in CHECK_KINDS and each.command]
    others = [
        each
        for each in known
        if each.command and each.kind not in CHECK_KINDS and each.sessions > 1
        if _EVERYWHERE.isdisjoint(each.name.split()[:2])
    ]
    return checks[:MAX_CHECKS] + others[:MAX_OTHER_COMMANDS]


def _lessons(repository: str | None) -> dict[str, str]:
    """A lesson on trial is left out, or the half of sessions that go without it would read it here."""
    return {
        experiment.lesson: experiment.draft.text
        for experiment in experiments.running()
        if experiment.trial_seed is None
        if not experiment.repositories
        or repository in repositories.current(experiment.repositories)
    }
