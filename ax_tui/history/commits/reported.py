"""Stand-ins for commits that only a transcript tells of, as when the repository is gone."""

from ax_tui.store.database import graph

_IS_IN_GIT = """EXISTS (SELECT 1 FROM git_commit AS real WHERE real.state != 'reported'
                        AND real.sha >= own.sha AND real.sha < own.sha || 'g')"""


def add_reported_commits(repository: str) -> None:
    graph.rows(
        f"DELETE FROM git_commit AS own WHERE repository = ? AND state = 'reported' AND {_IS_IN_GIT}",
        repository,
    )
    graph.rows(
        f"""INSERT OR IGNORE INTO git_commit
                (sha, repository, state, authored_at, committed_at, author, subject, body, files)
            SELECT sha, repository, 'reported', at, at, '', subject, '', files
            FROM session JOIN commit_call AS own ON own.session = number
            WHERE repository = ? AND sha != '' AND NOT {_IS_IN_GIT}""",
        repository,
    )
