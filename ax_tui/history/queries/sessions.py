"""List sessions, and find one by whatever the user typed."""

import re
import shlex

from msgspec import Struct

from ax_tui.core.errors import AxError
from ax_tui.core.paths import CLIENTS, Client, where_ax_looked
from ax_tui.core.text import gist, has_words
from ax_tui.store import repositories
from ax_tui.store.database import array, graph
from ax_tui.store.graph import EXCLUDED, Session, sessions_where

_NEWEST = "ORDER BY started_at DESC, id DESC"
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
    def project(self) -> str:
        return re.split(r"[/\\]", (self.repository or self.cwd).rstrip("/\\"))[-1]

    @property
    def resume_command(self) -> str:
        """A sub-agent cannot be resumed by itself, so this is its parent's."""
        resume = "claude --resume" if self.client == "claude" else "codex resume"
        enter = f"cd {shlex.quote(self.cwd)} && " if self.cwd else ""
        return f"{enter}{resume} {shlex.quote(self.parent or self.id)}"


def has_sessions() -> bool:
    return bool(graph.value("SELECT 1 FROM session LIMIT 1"))


def why_no_sessions(otherwise: str = "") -> str:
    # A file's time is cleared when its bar is lifted.
    if graph.value("SELECT 1 FROM source_file WHERE read_to = ? AND modified_ns LIMIT 1", EXCLUDED):
        return (
            "Every session that ax found is forgotten or excluded. "
            "See `ax forget --list` and `ax config ingest.exclude`."
        )
    return otherwise or where_ax_looked()


def repository_counts() -> dict[str, int]:
    """The sessions in each repository, the one that was used last first."""
    sql = """SELECT repository, count(*) FROM session WHERE repository NOT NULL AND turns > 0 AND role = ''
             GROUP BY repository ORDER BY max(ended_at) DESC"""
    return dict(graph.rows(sql))


def session_count() -> int:
    total: int = graph.value("SELECT count(*) FROM session WHERE turns > 0 AND role = ''")
    return total


def session_ids(subagents: bool = False, limit: int = 0) -> list[str]:
    """Newest first."""
    sql = f"SELECT id FROM session WHERE turns > 0 AND (? OR role = '') {_NEWEST} LIMIT ?"
    return graph.column(sql, subagents, limit or -1)


def _matching(words: str, in_retros: bool, repository: str | None, limit: int) -> list[str]:
    retro = (
        "coalesce((SELECT retro FROM derived_retro WHERE session = number), '')"
        if in_retros
        else "''"
    )
    text = f"title || ' ' || opening || ' ' || cwd || ' ' || client || ' ' || id || ' ' || {retro}"
    own = "AND repository = ?1" if repository is not None else "AND ?1 IS NULL"
    rest = f"FROM session WHERE turns > 0 {own} {_NEWEST}"
    if not words.strip():
        return graph.column(f"SELECT id {rest} LIMIT ?2", repository, limit or -1)
    return [
        each
        for each, said in graph.rows(f"SELECT id, {text} {rest}", repository)
        if has_words(said, words)
    ]


def top_session_ids(
    matching: str = "", in_retros: bool = False, repository: str | None = None, limit: int = 0
) -> list[str]:
    """Sessions newest first, each followed by its sub-agents. An orphan stands by itself."""
    ids = _matching(matching, in_retros, repository, limit)
    listed = set(ids)
    children: dict[str, list[str]] = {}
    among = "AND id IN (SELECT value FROM json_each(?))" if limit else "AND ? NOT NULL"
    sql = f"SELECT id, parent FROM session WHERE parent NOT NULL {among} {_NEWEST}"
    for child, parent in graph.rows(sql, array(ids if limit else ())):
        if child in listed and parent in listed and child != parent:
            children.setdefault(parent, []).append(child)
    nested = {child for each in children.values() for child in each}
    ordered, stack = [], [each for each in reversed(ids) if each not in nested]
    while stack:
        ordered.append(stack.pop())
        stack += children.pop(ordered[-1], ())
    return ordered


def sessions_by_id(ids: list[str]) -> list[SessionView]:
    found = {s.id: s for s in sessions_where("id IN (SELECT value FROM json_each(?))", array(ids))}
    return _views([found[each] for each in ids if each in found])


def with_known_parents(views: list[SessionView]) -> set[str]:
    sql = "SELECT id FROM session WHERE id IN (SELECT value FROM json_each(?)) AND turns > 0"
    parents = set(graph.column(sql, array(session.parent for session in views)))
    return {session.id for session in views if session.parent in parents}


def children_of(session: SessionView) -> list[SessionView]:
    return _views(sessions_where("parent = ? AND turns > 0 ORDER BY started_at, id", session.id))


def find_session(given: str) -> SessionView:
    """By id or unique prefix, alone or after `<client>:`, or by `<client>:<start time>`."""
    client, _, rest = given.partition(":")
    client, rest = (client, rest) if client in CLIENTS else ("", given)
    if start := _START_TIME.fullmatch(rest):
        stamp = f"{start[1]}T{start[2]}:{start[3]}" + (f":{start[4]}" if start[4] else "")
        # Codex names its files in local time, and the rows are in UTC. Either is accepted.
        forms = [
            f"strftime('%Y-%m-%dT%H:%M:%S', {column}, 'unixepoch'{zone})"
            for column in ("opened_at", "started_at")
            for zone in ("", ", 'localtime'")
        ]
        condition = " OR ".join(f"instr({form}, ?1) = 1" for form in forms)
        found = sessions_where(f"({condition}) AND ?2 IN ('', client) AND turns > 0", stamp, client)
        found = [session for session in found if not session.role] or found
    else:
        found = sessions_where(
            "id >= ?1 AND id < ?1 || char(1114111) AND ?1 != '' AND ?2 IN ('', client) ORDER BY id LIMIT 50",
            rest,
            client,
        )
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
