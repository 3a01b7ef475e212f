"""Which session made a commit, and on what evidence.

Links are worked out when they are asked for, so that none can go stale.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ax_tui.core.clock import DAY
from ax_tui.core.text import subject_of
from ax_tui.store.graph import commits, queues, sessions
from ax_tui.store.graph.commits import Commit, CommitCall, PlacedCall

Evidence = Literal["sha", "rewritten", "message", "squashed", "merged", "files"]
EVIDENCE: dict[Evidence, str] = {
    "sha": "its SHA is in a command's output",
    "rewritten": "the session made it, and it was amended or rebased later",
    "message": "the session committed with this message",
    "squashed": "it squashes a commit that the session made",
    "merged": "it merges a commit that the session made",
    "files": "the session edited its files shortly before",
}
CLOCK_SLACK = 5
SAME_MESSAGE_WITHIN = 600
SQUASHED_WITHIN = 60 * DAY
BY_HAND_WITHIN = 12 * 3600
# "wip" and "fix tests" name a thousand commits.
_TELLING_LENGTH = 16
_PULL_REQUEST = re.compile(r" \([#!]\d+\)$")
_FULL_SHA = re.compile(r"(?:^|picked from )commit ([0-9a-f]{40,64})", re.MULTILINE)


class Link(NamedTuple):
    """`event` is the call that committed or, for `files`, the last edit."""

    session: str
    evidence: Evidence
    event: int


def links_of(commit: Commit) -> list[Link]:
    """One for each session, the best evidence first."""
    found = [*_by_sha(commit), *_by_time(commit), *_by_squash(commit), *_by_files(commit)]
    best: dict[str, Link] = {}
    for link in sorted(found, key=lambda link: list(EVIDENCE).index(link.evidence)):
        best.setdefault(link.session, link)
    return list(best.values())


def _link(placed: PlacedCall, evidence: Evidence) -> Link:
    return Link(placed.session, evidence, placed.call.event)


def _by_sha(commit: Commit) -> Iterator[Link]:
    """In any repository, as a session may `cd` to another. Seven digits can match by chance."""
    for placed in commits.calls_that_made(commit.sha):
        if placed.repository == commit.repository or placed.call.subject == commit.subject:
            yield _link(placed, "sha")


def _by_time(commit: Commit) -> Iterator[Link]:
    """An amend and a rebase both keep the time at which a commit was authored."""
    if commit.state == "reported":
        return
    for at in {commit.authored_at, commit.committed_at}:
        around = commits.calls_around(at, SAME_MESSAGE_WITHIN, DAY)
        for placed in around:
            if evidence := _evidence_at(commit, placed, at):
                yield _link(placed, evidence)


def _evidence_at(commit: Commit, placed: PlacedCall, at: float) -> Evidence | None:
    call = placed.call
    is_during = call.at - CLOCK_SLACK <= at <= call.until + CLOCK_SLACK
    says_the_same = call.subject == commit.subject
    if is_during and not call.sha and any(map(commit.sha.startswith, call.printed.split())):
        return "sha" if says_the_same or not call.subject else None
    if placed.repository != commit.repository:
        return None
    if call.sha:
        is_alike = says_the_same or not set(call.files).isdisjoint(commit.files)
        was_rewritten = is_during and is_alike and not _is_current(call.sha)
        return "rewritten" if was_rewritten or (is_during and says_the_same) else None
    if says_the_same and (is_during or len(call.subject) >= _TELLING_LENGTH):
        return "message"
    if is_during and not call.subject and commit.subject.startswith("Merge "):
        return "message"
    if not is_during or set(call.files).isdisjoint(commit.files):
        return None
    if call.subject and commits.has_current(call.subject, commit.repository):
        return None  # Its own commit is still there, so this is another session's.
    return "rewritten" if call.subject else "files"


def _is_current(sha: str) -> bool:
    return any(commit.state == "current" for commit in commits.with_prefix(sha))


def _by_squash(commit: Commit) -> Iterator[Link]:
    """A squash lists the subjects, or the SHAs, of the commits that went into it."""
    for sha in _FULL_SHA.findall(commit.body):
        yield from (_link(placed, "squashed") for placed in commits.calls_that_made(sha))
    lines = [subject_of(line.lstrip("*- ")) for line in commit.body.splitlines()]
    if _PULL_REQUEST.search(commit.subject):
        lines.append(_PULL_REQUEST.sub("", commit.subject))
    if subjects := [line for line in lines if len(line) >= _TELLING_LENGTH]:
        named = commits.calls_with_subjects(
            subjects, commit.repository, commit.committed_at - SQUASHED_WITHIN, commit.committed_at
        )
        yield from (
            _link(placed, "squashed") for placed in named if _went_into(placed.call, commit)
        )


def _went_into(call: CommitCall, commit: Commit) -> bool:
    """Two changes may have the same subject, so the files must agree where they are known."""
    own = (
        [path for commit in commits.with_prefix(call.sha) for path in commit.files]
        if call.sha
        else []
    )
    files = {*own, *call.files}
    return not (files and commit.files) or not files.isdisjoint(commit.files)


def _by_files(commit: Commit) -> list[Link]:
    """For edits that the user, or another session, committed. Those already committed are spoken for."""
    if commit.author and queues.mark(f"author {commit.repository}") not in (
        None,
        "",
        commit.author,
    ):
        return []
    rows = commits.uncommitted_edits(commit, BY_HAND_WITHIN, SAME_MESSAGE_WITHIN)
    return [
        Link(session, "files", event)
        for session, event, shared in rows
        if shared * 3 >= len(commit.files)
    ]


def commits_of(session: str) -> list[tuple[Commit, Link]]:
    """Oldest first. A version that was amended away is left out once its successor is known."""
    linked = [
        (commit, link)
        for commit in _candidates(session)
        for link in links_of(commit)
        if link.session == session
    ]
    survived = {
        link.event
        for commit, link in linked
        if commit.state == "current" and link.evidence != "squashed"
    }
    kept = [each for each in linked if each[0].state == "current" or each[1].event not in survived]
    return sorted(kept, key=lambda each: (each[0].authored_at, each[0].committed_at))


def _candidates(session: str) -> list[Commit]:
    repository, started_at, ended_at = sessions.span_of(session)
    found = commits.made_between(repository, started_at - CLOCK_SLACK, ended_at + BY_HAND_WITHIN)
    for _, _, call in commits.calls_of(session):
        for sha in {call.sha, *call.printed.split()} - {""}:
            found += commits.with_prefix(sha)
        if len(call.subject) >= _TELLING_LENGTH or call.sha:
            found += commits.mentioning(
                call.subject or call.sha, repository, call.at - DAY, call.at + SQUASHED_WITHIN
            )
    return list({(commit.sha, commit.repository): commit for commit in found}.values())
