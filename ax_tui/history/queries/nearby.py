"""The sessions behind a commit."""

import re
from typing import NamedTuple

from ax_tui.core import git
from ax_tui.core.clock import DAY
from ax_tui.core.errors import AxError
from ax_tui.core.text import count, series
from ax_tui.history.commits import importing
from ax_tui.history.commits.linking import EVIDENCE, Link, links_of
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.sessions import SessionView, sessions_by_id
from ax_tui.store.graph import commits, events, session_lists
from ax_tui.store.graph.commits import Commit
from ax_tui.store.ledger import repositories

NEARBY_DAYS = 1
MAX_NEARBY = 5
_SHA = re.compile(r"[0-9a-f]{4,64}")


class NoSuchCommit(AxError):
    pass


class Near(NamedTuple):
    """`evidence` is a kind of link, or `nearby` for a session that is only close in time."""

    session: SessionView
    evidence: str
    why: str
    turn: int | None = None


def find_commit(given: str, scope: Scope) -> Commit:
    """By a prefix of its SHA or, in a checkout, by any name that git knows."""
    sha = given.strip().lower()
    if found := _stored(sha, scope) if _SHA.fullmatch(sha) else []:
        if len({commit.sha[:7] for commit in found}) > 1:
            examples = series([commit.sha[:10] for commit in found])
            raise AxError(f"{given!r} matches several commits ({examples}). Type more of it.")
        return min(found, key=lambda commit: commit.state == "reported")
    if scope.checkout and (full := git.resolve(scope.checkout, given)):
        return importing.read(scope.checkout, scope.repository or "", [full])[0]
    raise NoSuchCommit(
        f"No commit matches {given!r}. Run this in its checkout, or find it with `ax recall WORDS --sources commit`."
    )


def _stored(sha: str, scope: Scope) -> list[Commit]:
    """A commit that is known only from a transcript may have fewer digits than were typed."""
    found = [
        commit
        for commit in commits.with_prefix(sha[:7])
        if commit.sha.startswith(sha) or sha.startswith(commit.sha)
    ]
    return [commit for commit in found if commit.repository == scope.repository] or found


def links_through_merges(commit: Commit) -> list[Link]:
    """A merge has no files of its own, and stands for the commits that it brought in."""
    links = {link.session: link for link in links_of(commit)}
    for folder in repositories.git_folders(commit.repository)[: 0 if commit.files else 1]:
        for merged in importing.read(folder, commit.repository, git.merged_by(folder, commit.sha)):
            for link in links_of(merged):
                links.setdefault(link.session, link._replace(evidence="merged"))
    return list(links.values())


def sessions_near(commit: Commit) -> list[Near]:
    """Those linked to it, then those that edited its files at about that time, then the closest."""
    links = {link.session: link for link in links_through_merges(commit)}
    near = [
        Near(s, link.evidence, EVIDENCE[link.evidence], place and place[1])
        for s in sessions_by_id(list(links))
        for link in [links[s.id]]
        for place in [events.place_of(link.event)]
    ]
    shared = session_lists.near_in_time(
        commit.repository, commit.authored_at, NEARBY_DAYS * DAY, commit.files, links, MAX_NEARBY
    )
    for session in sessions_by_id(list(shared)):
        files = shared[session.id]
        when = "after it" if session.started_at > commit.authored_at else "before it"
        why = f"began {when}" + (f", and edited {count(files, 'file')} of it" if files else "")
        near.append(Near(session, "nearby", why))
    return near
