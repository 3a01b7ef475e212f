"""When sessions leave a repository for another, the lessons and decisions that rest on them follow."""

import contextlib

from ax_tui.core import git
from ax_tui.history.repositories.checkouts import made_at
from ax_tui.store.database import graph, ledger
from ax_tui.store.graph import commits, frictions, queues, sessions
from ax_tui.store.ledger import (
    clones,
    experiments,
    lesson_sources,
    lessons,
    proposals,
    repositories,
    statements,
)
from ax_tui.store.ledger.models import Experiment

MAX_COMMITS = 50_000


def split_off(numbers: list[int], old: str, new: str) -> None:
    """Call it before the sessions are moved. It can be repeated after a crash."""
    with ledger.writing():
        _move_lessons(numbers, old, new)
    theirs: set[str] = set()
    for folder in repositories.git_folders(new):
        with contextlib.suppress(git.GitError):
            theirs.update(git.newest_commits(folder, 0, MAX_COMMITS))
    with graph.writing():
        commits.remove_reported(old, and_shas=theirs)
        queues.clear_marks(f"git {old}")
        queues.add("commits", [old, new])


def keep_fixes_where_written() -> None:
    """A fix belongs to the repository of the checkout that it was written into, whichever that now is."""
    for experiment in [each for each in experiments.listed() if each.checkout is not None]:
        scope = repositories.current(experiment.repositories)
        if not scope or not (new := _repository_then(experiment, scope)) or new in scope:
            continue
        ids = {*scope, *experiment.repositories}
        causes = lesson_sources.causes_of(experiment.lesson, ids)
        with graph.writing():
            queues.add("lessons", causes)
        with ledger.writing():
            experiment.repositories = [new]
            experiment.save()
            if experiment.closed_at is None:
                lesson_sources.remove_of_lesson(experiment.lesson, ids)
                lesson_sources.feed(experiment.lesson, ((cause, new) for cause in causes))
                lessons.move_to(experiment.lesson, new)


def _repository_then(experiment: Experiment, scope: list[str]) -> str | None:
    """Of the clone that was at its checkout when it was accepted. Where births cannot say, it stays."""
    known = clones.at(experiment.checkout or "")
    in_time = [clone for clone in known if 0 < made_at(clone.born) <= experiment.accepted_at]
    in_scope = [clone for clone in known if repositories.of_clone(clone) in scope]
    found = in_time or in_scope or known
    return repositories.of_clone(found[-1]) if found else None


def _move_lessons(numbers: list[int], old: str, new: str) -> None:
    """A lesson goes with the last of its friction. One that both have and the user declined stays declined in both."""
    statements.move(sessions.ids_of(numbers), old, new)
    leaving = {
        *frictions.causes_in(numbers),
        *(each.cause for each in statements.in_repository(new)),
    }
    staying = {
        *frictions.causes_in_repository(old, without=numbers),
        *(each.cause for each in statements.in_repository(old)),
    }
    for source in lesson_sources.in_repository(old):
        cause, lesson = source.cause, source.lesson
        status = fix.status if (fix := proposals.fix_for(lesson)) else None
        is_written_here = status == "accepted" and _is_for_a_project(lesson)
        goes = cause in leaving and cause not in staying and not is_written_here
        if goes or (cause in leaving and status in ("rejected", "skipped")):
            lesson_sources.feed_if_free(lesson, cause, new)
        if goes:
            lesson_sources.remove_of_cause(cause, old)
    with graph.writing():
        queues.add("lessons", filter(None, leaving))


def _is_for_a_project(lesson: str) -> bool:
    own = (experiment for experiment in experiments.running() if experiment.lesson == lesson)
    return any(experiment.repositories for experiment in own)
