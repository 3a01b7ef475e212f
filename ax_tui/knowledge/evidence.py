"""Trace a proposal, a lesson, a commit, a file or a diary entry back to the turns behind it."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from ax_tui.core.errors import AxError
from ax_tui.core.text import count, gist, one_line, series
from ax_tui.history.commits.linking import EVIDENCE
from ax_tui.history.queries.nearby import NoSuchCommit, find_commit, links_through_merges
from ax_tui.history.queries.scope import Scope
from ax_tui.store.diary import reading
from ax_tui.store.graph import activity, events
from ax_tui.store.graph.turns import last_edits, with_request
from ax_tui.store.ledger import evidence, lessons, proposals


class Cited(NamedTuple):
    """`asked` is the request that the turn was serving. There is no `turn` for a written retro."""

    session: str
    turn: int | None
    at: float
    quote: str
    asked: str = ""


class Trace(NamedTuple):
    kind: Literal["proposal", "lesson", "commit", "file", "entry"]
    id: str
    title: str
    turns: Callable[[int], list[Cited]]
    behind: Sequence[reading.Link] = ()


def trace(given: str, scope: Scope) -> Trace:
    found = [*_lessons(given), *_commit(given, scope), *_entries(given)] if len(given) >= 4 else []
    found = _file(given, scope) if not found or os.path.isfile(given) else found
    if len(found) > 1:
        options = series([f"{trace.kind} {trace.id}" for trace in found], 4)
        raise AxError(f"{given!r} could be {options}. Type more of it.")
    if not found:
        raise AxError(
            f"{given!r} is no proposal, lesson, commit or entry, and no session in {scope.label} edited such a file. "
            "Try `ax recall`, or --all."
        )
    return found[0]


def cite(event: int, quote: str = "") -> Cited | None:
    if (place := events.place_of(event)) is None:
        return None
    at, text, asked = with_request(event)
    return Cited(*place, at, quote or one_line(text), gist(asked, 200))


def _lessons(given: str) -> Iterator[Trace]:
    for sig in proposals.sigs_starting(given):
        yield _of_lesson(proposals.get(sig).lesson)._replace(kind="proposal", id=sig)
    yield from map(_of_lesson, lessons.ids_starting(given))


def turns_behind(lesson: str, limit: int = 0) -> list[Cited]:
    return [
        cite(each.event or 0, each.quote) or Cited(each.session, None, each.at, each.quote)
        for each in evidence.of_lesson(lesson)[: limit or None]
    ]


def _of_lesson(lesson: str) -> Trace:
    return Trace("lesson", lesson, lessons.get(lesson).draft.title, partial(turns_behind, lesson))


def _entries(given: str) -> Iterator[Trace]:
    for entry in reading.matching(given):
        behind = reading.behind(entry)
        chain = {each.id: each for each in (entry, *(link.entry for link in behind)) if each}
        cited = [
            Cited(entry.session, None, entry.at, reading.summary(entry))
            for entry in chain.values()
            if entry.session
        ]
        yield Trace("entry", entry.id, reading.summary(entry), partial(_first, cited), behind)


def _first(cited: list[Cited], limit: int) -> list[Cited]:
    return cited[: limit or None]


def _commit(given: str, scope: Scope) -> Iterator[Trace]:
    try:
        commit = find_commit(given, scope)
    except NoSuchCommit:
        return

    def turns(limit: int) -> list[Cited]:
        links = links_through_merges(commit)
        edits = last_edits((link.session for link in links), commit.files, commit.committed_at)
        cited = [cite(link.event, f"Linked because {EVIDENCE[link.evidence]}") for link in links]
        for key, text in edits:
            cited.append(
                cite(key, f"Edited {series([path for path in commit.files if path in text])}")
            )
        return list(filter(None, cited))[: limit or None]

    yield Trace("commit", commit.sha, commit.subject, turns)


def _file(given: str, scope: Scope) -> list[Trace]:
    """By its path from here, from the top of the checkout, or by the end of its path."""
    whole, top = os.path.realpath(given), f"{scope.checkout}/"
    names = [whole.removeprefix(top), given.removeprefix(f"{scope.path}/").removeprefix("./")]
    paths = activity.edited_paths(scope.within, *names)
    exact = [name for name in names if name in paths][:1]
    return [_of_file(path, scope) for path in exact or paths]


def _of_file(path: str, scope: Scope) -> Trace:
    def turns(limit: int) -> list[Cited]:
        rows = activity.edits_of(path, scope.within, limit)
        cited = (
            cite(event, f"The last of {count(edits, 'edit')}" if edits > 1 else "One edit")
            for event, edits in rows
        )
        return list(filter(None, cited))

    return Trace("file", path, path, turns)
