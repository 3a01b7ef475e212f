"""List sessions, and find one by whatever the user typed."""

import re
import shlex
from itertools import accumulate

from msgspec import Struct

from ax_tui.core.clients import CLIENTS
from ax_tui.core.errors import AxError
from ax_tui.core.ids import unique_prefixes
from ax_tui.core.paths import Client, where_ax_looked
from ax_tui.core.text import gist, has_words
from ax_tui.history.queries.costs import Spend, spend_of
from ax_tui.store.graph import families, session_lists, sessions, source_files
from ax_tui.store.graph.sessions import Session
from ax_tui.store.ledger import repositories

_START_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d)[-:](\d\d)(?:[-:](\d\d))?")


class NoSuchSession(AxError):
    pass


class Tokens(Struct, frozen=True):
    input: int
    output: int
    cache_read: int
    cache_write: int


class SessionView(Struct, frozen=True):
    """`role` is empty for a session that a person started."""

    number: int
    id: str
    client: Client
    parent: str | None
    role: str
    title: str
    repository: str | None
    cwd: str
    branch: str
    started_at: float
    ended_at: float
    turns: int
    prompts: int
    tool_calls: int
    failed_calls: int
    interrupts: int
    rejections: int
    tokens: Tokens

    @property
    def spend(self) -> Spend:
        """With its sub-agents."""
        return spend_of(self.id)

    @property
    def project(self) -> str:
        return re.split(r"[/\\]", (self.repository or self.cwd).rstrip("/\\"))[-1]

    @property
    def resume_command(self) -> str:
        """A sub-agent cannot be resumed by itself, so this is its parent's."""
        resume = CLIENTS[self.client].resume_command
        enter = f"cd {shlex.quote(self.cwd)} && " if self.cwd else ""
        return f"{enter}{resume} {shlex.quote(self.parent or self.id)}"


def why_no_sessions(otherwise: str = "") -> str:
    if source_files.has_excluded():
        return (
            "Every session that ax found is forgotten or excluded. "
            "See `ax forget --list` and `ax config ingest.exclude`."
        )
    return otherwise or where_ax_looked()


def _matching(words: str, in_retros: bool, repository: str | None, limit: int) -> list[str]:
    if not words.strip():
        return session_lists.newest_ids(subagents=True, limit=limit, repository=repository)
    return [
        each
        for each, said in session_lists.descriptions(repository, in_retros)
        if has_words(said, words)
    ]


def top_session_ids(
    matching: str = "", in_retros: bool = False, repository: str | None = None, limit: int = 0
) -> list[str]:
    """Sessions newest first, each followed by its sub-agents. An orphan stands by itself."""
    ids = _matching(matching, in_retros, repository, limit)
    listed = set(ids)
    children: dict[str, list[str]] = {}
    for child, parent in session_lists.parents(ids if limit else None):
        if child in listed and parent in listed and child != parent:
            children.setdefault(parent, []).append(child)
    nested = {child for each in children.values() for child in each}
    ordered, stack = [], [each for each in reversed(ids) if each not in nested]
    while stack:
        ordered.append(stack.pop())
        stack += children.pop(ordered[-1], ())
    return ordered


def places_among_main(ids: list[str]) -> dict[str, int]:
    """For each, how many of those up to it were started by a person."""
    others = session_lists.not_started_by_a_person()
    return dict(zip(ids, accumulate(int(each not in others) for each in ids), strict=True))


def sessions_by_id(ids: list[str]) -> list[SessionView]:
    found = {s.id: s for s in sessions.with_ids(ids)}
    return _views([found[each] for each in ids if each in found])


def with_known_parents(views: list[SessionView]) -> set[str]:
    parents = sessions.known_among((session.parent for session in views), with_turns=True)
    return {session.id for session in views if session.parent in parents}


def children_of(session: SessionView) -> list[SessionView]:
    return _views(families.children_of(session.id))


def short_ids(ids: list[str]) -> list[str]:
    """Prefixes that `find_session` takes back, as no other session starts with one."""
    return unique_prefixes(ids, session_lists.every_id())


def find_session(given: str) -> SessionView:
    """By id or unique prefix, alone or after `<client>:`, or by `<client>:<start time>`."""
    client, _, rest = given.partition(":")
    client, rest = (client, rest) if client in CLIENTS else ("", given)
    if start := _START_TIME.fullmatch(rest):
        stamp = f"{start[1]}T{start[2]}:{start[3]}" + (f":{start[4]}" if start[4] else "")
        # Codex names its files in local time, and the rows are in UTC. Either is accepted.
        found = sessions.begun_at(stamp, client)
        found = [session for session in found if not session.role] or found
    else:
        found = sessions.with_prefix(rest, client)
        found = [session for session in found if session.id == rest] or found
    if not found:
        raise NoSuchSession(
            f"No session matches {given!r}. Run `ax ingest`, then `ax sessions list`."
        )
    if len(found) > 1:
        examples = ", ".join(session.id for session in found[:3])
        raise AxError(f"{given!r} matches several sessions ({examples}). Type more of the id.")
    return _views(found)[0]


def _views(sessions: list[Session]) -> list[SessionView]:
    checkouts = repositories.main_checkouts()
    return [
        SessionView(
            *(s.number, s.id, s.client, s.parent, s.role, gist(s.title or s.opening, 120)),
            *(checkouts.get(s.repository or ""), s.cwd, s.branch, s.started_at, s.ended_at),
            *(s.turns, s.prompts, s.tool_calls, s.failed_calls, s.interrupts, s.rejections),
            Tokens(s.input_tokens, s.output_tokens, s.cache_read_tokens, s.cache_write_tokens),
        )
        for s in sessions
    ]
