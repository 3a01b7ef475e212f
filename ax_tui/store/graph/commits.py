"""Commits, and the calls in which sessions made them."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ax_tui.store.database import AMONG, array, graph

# `gone` was read from git, and has since been rewritten or deleted. `reported` is known only from
# a transcript: its SHA may be short, and its files are those that the session had edited.
State = Literal["current", "gone", "reported"]
_IS_IN_GIT = """EXISTS (SELECT 1 FROM git_commit AS real WHERE real.state != 'reported'
                        AND real.sha >= own.sha AND real.sha < own.sha || 'g')"""


class Commit(NamedTuple):
    sha: str
    repository: str
    state: State
    authored_at: float
    committed_at: float
    author: str
    subject: str
    body: str
    files: list[str]


class CommitCall(NamedTuple):
    """It ran between `at` and `until`. `printed` are all the SHAs in its output, and `sha` its own.

    `files` were edited since the session's previous commit.
    """

    event: int
    at: float
    until: float
    sha: str
    subject: str
    printed: str
    files: list[str]


class PlacedCall(NamedTuple):
    session: str
    repository: str | None
    call: CommitCall


def _commits_where(condition: str, *values: object) -> list[Commit]:
    sql = f"SELECT {', '.join(Commit._fields)} FROM git_commit WHERE {condition}"
    return [Commit._make([*row, json.loads(files)]) for *row, files in graph.rows(sql, *values)]


def with_prefix(sha: str) -> list[Commit]:
    return _commits_where("sha >= ?1 AND sha < ?1 || 'g' LIMIT 20", sha)


def save(commits: list[Commit]) -> None:
    graph.run_many(
        f"INSERT OR REPLACE INTO git_commit ({', '.join(Commit._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((*commit[:-1], json.dumps(commit.files, ensure_ascii=False)) for commit in commits),
    )


def _calls_where(condition: str, *values: object) -> list[PlacedCall]:
    rows = graph.rows(
        f"""SELECT id, repository, {", ".join(CommitCall._fields)} FROM commit_call
            JOIN session ON number = session WHERE {condition} ORDER BY +at""",
        *values,
    )
    return [
        PlacedCall(session, repository, CommitCall._make([*row, json.loads(files)]))
        for session, repository, *row, files in rows
    ]


def with_sha(sha: str, repository: str | None) -> list[Commit]:
    return _commits_where("sha = ? AND repository = ?", sha, repository)


def in_repository(repository: str) -> list[Commit]:
    """Oldest first."""
    return _commits_where("repository = ? ORDER BY authored_at", repository)


def made_between(repository: str | None, since: float, until: float) -> list[Commit]:
    """Those that were authored or committed in that time."""
    condition = (
        "repository = ?1 AND (authored_at BETWEEN ?2 AND ?3 OR committed_at BETWEEN ?2 AND ?3)"
    )
    return _commits_where(condition, repository, since, until)


def mentioning(text: str, repository: str | None, since: float, until: float) -> list[Commit]:
    """Those authored in that time whose subject begins with the text, or whose body holds it."""
    condition = """repository = ?1 AND authored_at BETWEEN ?2 AND ?3
                   AND (instr(subject, ?4) = 1 OR instr(body, ?4))"""
    return _commits_where(condition, repository, since, until, text)


def has_current(subject: str, repository: str) -> bool:
    sql = "SELECT 1 FROM git_commit WHERE subject = ? AND +repository = ? AND state = 'current' LIMIT 1"
    return bool(graph.value(sql, subject, repository))


def has_any(repository: str) -> bool:
    return bool(graph.value("SELECT 1 FROM git_commit WHERE repository = ? LIMIT 1", repository))


def shas_from_git(repository: str) -> set[str]:
    sql = "SELECT sha FROM git_commit WHERE repository = ? AND state != 'reported'"
    return set(graph.column(sql, repository))


def mark_current(repository: str, shas: Iterable[str], since: float) -> None:
    """Of those read from git and committed since then, these are current and the rest are gone."""
    graph.rows(
        """UPDATE git_commit SET state = iif(state = 'gone', 'current', 'gone')
           WHERE repository = ? AND state != 'reported' AND committed_at >= ?
             AND (sha IN (SELECT value FROM json_each(?))) = (state = 'gone')""",
        *(repository, since, array(shas)),
    )


def add_reported(repository: str) -> None:
    """Add the commits that only transcripts tell of, and drop those that git has since shown."""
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


def remove_reported(repository: str, and_shas: Iterable[str] = ()) -> None:
    sql = f"DELETE FROM git_commit WHERE repository = ? AND (state = 'reported' OR sha {AMONG})"
    graph.rows(sql, repository, array(and_shas))


def remove_all(repository: str) -> None:
    graph.rows("DELETE FROM git_commit WHERE repository = ?", repository)


def move(old: str, new: str) -> None:
    """Give one repository's commits to another, which keeps its own copy of any that both have."""
    graph.rows("UPDATE OR IGNORE git_commit SET repository = ? WHERE repository = ?", new, old)
    remove_all(old)


def calls_of(session: str) -> list[PlacedCall]:
    return _calls_where("id = ?", session)


def calls_that_made(sha: str) -> list[PlacedCall]:
    return _calls_where("sha >= ?1 AND sha <= ?2 AND instr(?2, sha) = 1", sha[:7], sha)


def calls_around(at: float, slack: float, longest: float) -> list[PlacedCall]:
    """Those that ran within `slack` seconds of a time, and ended at most `longest` after it."""
    return _calls_where("until BETWEEN ?1 - ?2 AND ?1 + ?3 AND at <= ?1 + ?2", at, slack, longest)


def calls_with_subjects(
    subjects: list[str], repository: str, since: float, until: float
) -> list[PlacedCall]:
    condition = f"subject {AMONG} AND +repository = ? AND at BETWEEN ? AND ?"
    return _calls_where(condition, array(subjects), repository, since, until)


def uncommitted_edits(commit: Commit, seconds: float, slack: float) -> list[tuple[str, int, int]]:
    """Each session that edited its files in the `seconds` before it, and that nothing else committed.

    With the session's id come its last such edit and the number of files, the most first.
    """
    rows = graph.rows(
        """SELECT id, event, max(last_at), count(*) FROM edited_file AS own
           JOIN session ON number = own.session
           WHERE path IN (SELECT value FROM json_each(?1)) AND +repository = ?2
             AND first_at <= ?3 AND last_at >= ?3 - ?4
             AND NOT EXISTS (SELECT 1 FROM commit_call
                             WHERE session = own.session AND at BETWEEN own.last_at AND ?3 + ?5)
             AND NOT EXISTS (SELECT 1 FROM git_commit, json_each(files)
                             WHERE repository = ?2 AND state != 'gone' AND value = own.path
                               AND authored_at BETWEEN own.last_at AND ?3 - 1)
           GROUP BY id ORDER BY count(*) DESC, max(last_at) DESC""",
        *(array(commit.files), commit.repository, commit.authored_at, seconds, slack),
    )
    return [(session, event, shared) for session, event, _, shared in rows]


def repositories_with_rows(rows: Iterable[int]) -> list[str]:
    sql = f"SELECT DISTINCT repository FROM git_commit WHERE number {AMONG}"
    return graph.column(sql, array(rows))
