"""Search turns, commits, skills, retros and lessons at once."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.history.commits.linking import links_of
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.search_terms import query_for
from ax_tui.history.queries.sessions import SessionView, sessions_by_id
from ax_tui.store.graph import commits, events, search
from ax_tui.store.graph.search import CLOSE, OPEN, Match
from ax_tui.store.ledger import repositories

Source = Literal["turn", "commit", "skill", "retro", "lesson"]
SOURCES: tuple[Source, ...] = get_args(Source)
# Ranking costs time for each match, so a very common word is ranked among its newest matches.
MAX_RANKED = 1_500
# More from one session go to the end, so that a long one does not fill the list.
LEADING_PER_SESSION = 2
_WEIGHTS = {"prompt": 1.4, "commit": 1.5, "lesson": 1.5, "skill": 1.2, "call": 0.6, "retro": 0.8}
# Stored text has no control characters, so these cannot be forged.


class Hit(Struct, frozen=True):
    """`highlights` are ranges of `snippet`. `turn` is in `session`: for a commit, where it was made."""

    source: Source
    kind: str
    id: str
    at: float
    repository: str | None
    snippet: str
    highlights: list[tuple[int, int]]
    session: SessionView | None = None
    turn: int | None = None

    @property
    def open_command(self) -> str | None:
        if self.source == "turn" and self.session:
            return f"ax sessions show {self.session.id} --turn {self.turn}"
        return {
            "commit": f"ax sessions near {self.id[:12]}",
            "retro": f"ax retro show {self.id}",
            "lesson": f"ax evidence {self.id}",
        }.get(self.source)


class Recalled(NamedTuple):
    """`is_partial` when nothing had every word, so that these have only some."""

    hits: list[Hit]
    is_partial: bool = False


def recall(
    typed: str,
    scope: Scope,
    sources: Collection[Source] = SOURCES,
    limit: int = 0,
    is_unfinished: bool = False,
) -> Recalled:
    query = query_for(typed, is_unfinished)
    for expression in dict.fromkeys(query) if query.every else ():
        if matches := _ranked(expression, scope, sources):
            hits = list(_hits(matches[: limit or None], expression))
            return Recalled(hits, expression != query.every)
    return Recalled([])


def _ranked(expression: str, scope: Scope, sources: Collection[Source]) -> list[Match]:
    found = search.matches(expression, scope.within, sources, MAX_RANKED)
    found.sort(key=lambda match: (match.rank * _WEIGHTS.get(match.kind, 1), -match.at))
    seen: defaultdict[int, int] = defaultdict(int)

    def is_surplus(match: Match) -> bool:
        if isinstance(match.owner, str):
            return False
        seen[abs(match.owner)] += 1
        return seen[abs(match.owner)] > LEADING_PER_SESSION

    return sorted(found, key=is_surplus)


def _hits(matches: list[Match], expression: str) -> Iterator[Hit]:
    checkouts = repositories.main_checkouts()
    places = [_place_of(match) for match in matches]
    sessions = {s.id: s for s in sessions_by_id([place[0] for place in places if place[0]])}
    for match, (session, turn) in zip(matches, places, strict=True):
        source = next((source for source in SOURCES if source == match.kind), SOURCES[0])
        hit = Hit(
            *(source, match.kind, str(match.ref), match.at, checkouts.get(match.repository or "")),
            *_snippet(match.document, expression),
            *(sessions.get(session or ""), turn),
        )
        yield replace(hit, id=f"{session}#{turn}") if source == "turn" else hit


def _place_of(match: Match) -> tuple[str | None, int | None]:
    event = match.ref if isinstance(match.ref, int) else None
    if match.kind == "commit":
        found = commits.with_sha(str(match.ref), match.repository)
        event = next((link.event for commit in found for link in links_of(commit)), None)
    return (events.place_of(event) if event else None) or (
        str(match.ref) if match.kind == "retro" else None,
        None,
    )


def _snippet(document: int, expression: str) -> tuple[str, list[tuple[int, int]]]:
    text, highlights = "", []
    joined = " ".join(search.snippet(document, expression).split())
    for index, part in enumerate(re.split(f"[{OPEN}{CLOSE}]", joined)):
        part = part if len(part) < 200 else f"{part[:90]}…{part[-90:]}"
        if index % 2:
            highlights.append((len(text), len(text) + len(part)))
        text += part
    return text, highlights
