"""When sessions leave a repository for another, the lessons and decisions that rest on them follow."""

import contextlib

from ax_tui.core import git
from ax_tui.history.repositories.checkouts import made_at
from ax_tui.store import clones, commits, frictions, queues, repositories, sessions
from ax_tui.store.database import AMONG, array, graph, ledger
from ax_tui.store.ledger import Experiment, running_experiments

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
    for experiment in list(Experiment.select().where(Experiment.checkout.is_null(False))):
        scope = repositories.current(experiment.repositories)
        if not scope or not (new := _repository_then(experiment, scope)) or new in scope:
            continue
        sources = f"lesson_source WHERE lesson = ? AND repository {AMONG}"
        ids = array({*scope, *experiment.repositories})
        causes = ledger.column(f"SELECT cause FROM {sources}", experiment.lesson, ids)
        with graph.writing():
            queues.add("lessons", causes)
        with ledger.writing():
            experiment.repositories = [new]
            experiment.save()
            if experiment.closed_at is None:
                ledger.rows(f"DELETE FROM {sources}", experiment.lesson, ids)
                sql = "INSERT OR REPLACE INTO lesson_source VALUES (?, ?, ?)"
                ledger.run_many(sql, ((cause, new, experiment.lesson) for cause in causes))
                sql = (
                    "UPDATE lesson SET repository = ?1, repositories = json_array(?1) WHERE id = ?2"
                )
                ledger.rows(sql, new, experiment.lesson)


def _repository_then(experiment: Experiment, scope: list[str]) -> str | None:
    """Of the clone that was at its checkout when it was accepted. Where births cannot say, it stays."""
    known = clones.at(experiment.checkout or "")
    in_time = [clone for clone in known if 0 < made_at(clone.born) <= experiment.accepted_at]
    in_scope = [clone for clone in known if repositories.of_clone(clone) in scope]
    found = in_time or in_scope or known
    return repositories.of_clone(found[-1]) if found else None


def _move_lessons(numbers: list[int], old: str, new: str) -> None:
    """A lesson goes with the last of its friction. One that both have and the user declined stays declined in both."""
    stated = "SELECT cause FROM statement WHERE repository = ?"
    ids = array(sessions.ids_of(numbers))
    ledger.rows(
        f"UPDATE statement SET repository = ? WHERE repository = ? AND session {AMONG}",
        new,
        old,
        ids,
    )
    leaving = {*frictions.causes_in(numbers), *ledger.column(stated, new)}
    staying = {
        *frictions.causes_in_repository(old, without=numbers),
        *ledger.column(stated, old),
    }
    fed = ledger.rows(
        """SELECT cause, lesson_source.lesson, status FROM lesson_source
           LEFT JOIN proposal ON proposal.lesson = lesson_source.lesson AND purpose = 'fix'
           WHERE repository = ?""",
        old,
    )
    for cause, lesson, status in fed.fetchall():
        is_written_here = status == "accepted" and _is_for_a_project(lesson)
        goes = cause in leaving and cause not in staying and not is_written_here
        if goes or (cause in leaving and status in ("rejected", "skipped")):
            ledger.rows("INSERT OR IGNORE INTO lesson_source VALUES (?, ?, ?)", cause, new, lesson)
        if goes:
            ledger.rows("DELETE FROM lesson_source WHERE cause = ? AND repository = ?", cause, old)
    with graph.writing():
        queues.add("lessons", filter(None, leaving))


def _is_for_a_project(lesson: str) -> bool:
    own = (experiment for experiment in running_experiments() if experiment.lesson == lesson)
    return any(experiment.repositories for experiment in own)
