"""Commits, and the calls in which sessions made them."""

import json
from typing import Literal, NamedTuple

from ax_tui.store.database import graph

# `gone` was read from git, and has since been rewritten or deleted. `reported` is known only from
# a transcript: its SHA may be short, and its files are those that the session had edited.
State = Literal["current", "gone", "reported"]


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


def commits_where(condition: str, *values: object) -> list[Commit]:
    sql = f"SELECT {', '.join(Commit._fields)} FROM git_commit WHERE {condition}"
    return [Commit._make([*row, json.loads(files)]) for *row, files in graph.rows(sql, *values)]


def with_prefix(sha: str) -> list[Commit]:
    return commits_where("sha >= ?1 AND sha < ?1 || 'g' LIMIT 20", sha)


def save(commits: list[Commit]) -> None:
    graph.run_many(
        f"INSERT OR REPLACE INTO git_commit ({', '.join(Commit._fields)}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((*commit[:-1], json.dumps(commit.files, ensure_ascii=False)) for commit in commits),
    )


def calls_where(condition: str, *values: object) -> list[PlacedCall]:
    rows = graph.rows(
        f"""SELECT id, repository, {", ".join(CommitCall._fields)} FROM commit_call
            JOIN session ON number = session WHERE {condition} ORDER BY +at""",
        *values,
    )
    return [
        PlacedCall(session, repository, CommitCall._make([*row, json.loads(files)]))
        for session, repository, *row, files in rows
    ]
