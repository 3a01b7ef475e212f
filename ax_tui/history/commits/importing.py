"""Read the new commits of every repository that a session has worked in."""

import contextlib
import os
from collections.abc import Iterator

from ax_tui.core import faults, git, paths
from ax_tui.core.clock import DAY
from ax_tui.core.events import id_of
from ax_tui.history.ingest.exclusions import current_exclusions
from ax_tui.store.database import graph
from ax_tui.store.graph import commits, queues, session_lists
from ax_tui.store.graph.commits import Commit
from ax_tui.store.ledger import repositories

MAX_COMMITS = 5_000
DAYS_BEFORE_THE_FIRST_SESSION = 90
_AT_A_TIME = 500


def import_commits() -> Iterator[None]:
    """Queues each repository whose commits may have changed. Pauses after each batch."""
    _follow_merges()
    for repository, first_at in session_lists.first_starts().items():
        folders = repositories.git_folders(repository)
        since = first_at - DAYS_BEFORE_THE_FIRST_SESSION * DAY
        stamp = id_of(str(since // DAY), *map(_stamp, folders))
        if not folders or stamp == queues.mark(f"git {repository}"):
            continue
        if any(current_exclusions().excludes_path(os.path.dirname(folder)) for folder in folders):
            continue
        queues.add("commits", [repository])
        try:
            yield from _import(repository, folders, since)
        except git.NoGit:
            return
        queues.set_mark(f"git {repository}", stamp)


def _stamp(folder: str) -> str:
    """Git moves a ref by renaming a file, which changes the time of the folder that holds it."""
    places = [f"{folder}/{name}" for name in ("HEAD", "packed-refs", "shallow", "reftable")]
    places += [each for each, _, _ in os.walk(f"{folder}/refs")]
    with contextlib.suppress(OSError):
        places += [f"{entry.path}/HEAD" for entry in os.scandir(f"{folder}/worktrees")]
    times = []
    for place in places:
        with contextlib.suppress(OSError):
            times.append((place, os.stat(place).st_mtime_ns))
    return str(sorted(times))


def _import(repository: str, folders: list[str], since: float) -> Iterator[None]:
    known, current, listed_from = commits.shas_from_git(repository), set(), since
    for folder in folders:
        try:
            queues.set_mark(f"author {repository}", git.own_name(folder))
            newest = git.newest_commits(folder, since, MAX_COMMITS)
            new = [sha for sha in reversed(newest) if sha not in known]
            for start in range(0, len(new), _AT_A_TIME):
                found = read(folder, repository, new[start : start + _AT_A_TIME])
                with graph.writing():
                    commits.save(found)
                yield
        except git.NoGit:
            raise
        except git.GitError as error:
            faults.log(str(paths.data_folder()), "reading of commits", str(error))
            listed_from = float("inf")
            continue
        known |= set(new)
        current |= set(newest)
        if len(newest) == MAX_COMMITS:
            listed_from = max(listed_from, min(newest.values()) + 1)
    commits.mark_current(repository, current, listed_from)


def read(folder: str, repository: str, shas: list[str]) -> list[Commit]:
    return [
        Commit(
            *(c.sha, repository, "current", c.authored_at, c.committed_at),
            *(c.author, c.subject, c.body, c.files),
        )
        for c in git.read_commits(folder, shas)
    ]


def _follow_merges() -> None:
    for retired, current in repositories.merged().items():
        if commits.has_any(retired):
            with graph.writing():
                commits.move(retired, current)
                queues.add("commits", [retired, current])
