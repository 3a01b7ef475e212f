"""The stage that brings each repository's commits, and what follows from them, up to date."""

from collections.abc import Iterator

from ax_tui.history.commits.importing import import_commits
from ax_tui.history.queries.indexing import index_commits
from ax_tui.store.database import graph
from ax_tui.store.graph import commits, queues


def follow_commits() -> Iterator[None]:
    """The queue holds repositories whose commits, or whose sessions' commit calls, have changed."""
    yield from import_commits()
    for repository in queues.waiting("commits"):
        with graph.writing():
            commits.add_reported(repository)
            index_commits(repository)
            queues.add("drift", [repository])
            queues.done("commits", [repository])
        yield
