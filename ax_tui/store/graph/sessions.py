"""Save a session's row, and look up sessions and single facts about them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, cast

import peewee as pw

from ax_tui.core.clients import CLIENTS
from ax_tui.core.events import SessionFacts
from ax_tui.core.paths import Client
from ax_tui.store.database import AMONG, array, graph, rows_of

# For a query on `session`, with a `Within` as its first parameters.
IN_SCOPE = """(?1 IS NULL OR repository = ?1) AND ?2 IN ('', client)
              AND ended_at >= ?3 AND started_at <= ?4"""
_SAVE = """
    INSERT INTO session (id, family, client, file, parent, forked_from, role, title, cwd, branch,
                         remote, interactive, opened_at, provider, hides_title)
    VALUES (?1, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
    ON CONFLICT (id) DO UPDATE SET
        parent = coalesce(?4, parent), forked_from = coalesce(?5, forked_from),
        hides_title = hides_title OR ?14,
        title = CASE WHEN hides_title OR ?14 THEN '' WHEN ?7 = '' THEN title ELSE ?7 END
"""
_SAVE_BEGINNING = """
    UPDATE session SET
        file = ?2, role = ?3, clone = iif(?4 IN ('', cwd), clone, NULL),
        repository = iif(?4 IN ('', cwd), repository, NULL),
        checkout = iif(?4 IN ('', cwd), checkout, NULL),
        cwd = iif(?4 = '', cwd, ?4), branch = ?5, remote = ?6, interactive = ?7, opened_at = ?8,
        version = ?9
    WHERE id = ?1 AND (NOT ?10 OR file = ?2 OR opened_at >= ?8)
"""


class Session(pw.Model):
    """`family` is the id of the session that this one descends from: one family, one witness."""

    number = pw.AutoField()
    id = pw.TextField()
    client = cast("pw.Field[Client]", pw.TextField())
    file = pw.IntegerField()
    parent = pw.TextField(null=True)
    forked_from = pw.TextField(null=True)
    family = pw.TextField()
    role = pw.TextField()
    title = pw.TextField()
    opening = pw.TextField()
    cwd = pw.TextField()
    branch = pw.TextField()
    remote = pw.TextField()
    provider = pw.TextField()
    clone = pw.TextField(null=True)
    version = pw.TextField()
    hides_title = pw.BooleanField()
    repository = pw.TextField(null=True)
    checkout = pw.TextField(null=True)
    interactive = pw.BooleanField(null=True)
    opened_at = pw.FloatField()
    started_at = pw.FloatField()
    ended_at = pw.FloatField()
    turns = pw.IntegerField()
    prompts = pw.IntegerField()
    tool_calls = pw.IntegerField()
    failed_calls = pw.IntegerField()
    interrupts = pw.IntegerField()
    rejections = pw.IntegerField()
    input_tokens = pw.IntegerField()
    output_tokens = pw.IntegerField()
    cache_read_tokens = pw.IntegerField()
    cache_write_tokens = pw.IntegerField()
    has_reflected = pw.BooleanField()

    class Meta:
        database = graph
        table_name = "session"


class Within(NamedTuple):
    """Which sessions a question is about. No `repository`, or an empty `client`, stands for any."""

    repository: str | None
    client: str
    since: float
    until: float


def save(s: SessionFacts, file: int) -> int:
    """Add or update a session, and return its number."""
    graph.rows(
        _SAVE,
        *(s.id, s.client, file, s.parent, s.forked_from, s.role, s.title, s.cwd, s.branch),
        *(s.remote, s.interactive, s.opened_at, s.provider, s.hides_title),
    )
    graph.rows(
        _SAVE_BEGINNING,
        *(s.id, file, s.role, s.cwd, s.branch, s.remote, s.interactive, s.opened_at, s.version),
        CLIENTS[s.client].transcripts.span_files,
    )
    number: int = graph.value("SELECT number FROM session WHERE id = ?", s.id)
    return number


def set_titles(titles: Mapping[str, str]) -> None:
    """Name sessions by id, except those whose title is hidden."""
    sql = "UPDATE session SET title = ?2 WHERE id = ?1 AND title != ?2 AND NOT hides_title"
    graph.run_many(sql, titles.items())


def with_id(session: str) -> Session | None:
    return next(iter(rows_of(Session, "id = ?", session)), None)


def with_number(number: int) -> Session:
    """Raises IndexError if there is none."""
    return rows_of(Session, "number = ?", number)[0]


def with_ids(ids: Iterable[str]) -> list[Session]:
    return rows_of(Session, f"id {AMONG}", array(ids))


def with_prefix(prefix: str, client: str = "") -> list[Session]:
    """The first few whose ids begin with it."""
    condition = "id >= ?1 AND id < ?1 || char(1114111) AND ?1 != '' AND ?2 IN ('', client) ORDER BY id LIMIT 50"
    return rows_of(Session, condition, prefix, client)


def begun_at(stamp: str, client: str) -> list[Session]:
    """Those whose start, as an ISO time in UTC or in the local zone, begins with `stamp`."""
    forms = [
        f"strftime('%Y-%m-%dT%H:%M:%S', {column}, 'unixepoch'{zone})"
        for column in ("opened_at", "started_at")
        for zone in ("", ", 'localtime'")
    ]
    condition = " OR ".join(f"instr({form}, ?1) = 1" for form in forms)
    return rows_of(Session, f"({condition}) AND ?2 IN ('', client) AND turns > 0", stamp, client)


def has_any() -> bool:
    return bool(graph.value("SELECT 1 FROM session LIMIT 1"))


def exists(number: int) -> bool:
    return bool(graph.value("SELECT 1 FROM session WHERE number = ?", number))


def all_numbers() -> list[int]:
    return graph.column("SELECT number FROM session")


def numbers_of(ids: Iterable[str | None]) -> list[int]:
    return graph.column(f"SELECT number FROM session WHERE id {AMONG}", array(ids))


def known_among(ids: Iterable[str | None], with_turns: bool = False) -> set[str]:
    sql = f"SELECT id FROM session WHERE id {AMONG} AND (turns > 0 OR NOT ?)"
    return set(graph.column(sql, array(ids), with_turns))


def ids_of_client(client: str) -> set[str]:
    return set(graph.column("SELECT id FROM session WHERE client = ?", client))


def all_clients() -> list[Client]:
    return graph.column("SELECT DISTINCT client FROM session")


def clients_of(ids: Iterable[str]) -> list[Client]:
    return graph.column(f"SELECT DISTINCT client FROM session WHERE id {AMONG}", array(ids))


def endings_of(ids: Iterable[str]) -> dict[str, float]:
    """When each one ended, for those that have turns and that a person started."""
    sql = f"SELECT id, ended_at FROM session WHERE id {AMONG} AND turns > 0 AND role = ''"
    return dict(graph.rows(sql, array(ids)))


def opened_at(number: int) -> float:
    at: float = graph.value("SELECT opened_at FROM session WHERE number = ?", number)
    return at


def span_of(session: str) -> tuple[str | None, float, float]:
    """Its repository, start and end."""
    sql = "SELECT repository, started_at, ended_at FROM session WHERE id = ?"
    span: tuple[str | None, float, float] = graph.rows(sql, session).fetchone()
    return span


def setting_of(number: int) -> tuple[str, str, str | None, str | None, str]:
    """Its id, folder, checkout, repository and role."""
    sql = "SELECT id, cwd, checkout, repository, role FROM session WHERE number = ?"
    setting: tuple[str, str, str | None, str | None, str] = graph.rows(sql, number).fetchone()
    return setting


def ids_of(numbers: Iterable[int]) -> list[str]:
    return graph.column(f"SELECT id FROM session WHERE number {AMONG}", array(numbers))


def count_with_turns() -> int:
    total: int = graph.value("SELECT count(*) FROM session WHERE turns")
    return total


def latest_version(client: str) -> str:
    """The version of a client that began its newest session."""
    sql = """SELECT version FROM session WHERE turns > 0 AND client = ?
             ORDER BY started_at DESC LIMIT 1"""
    return graph.value(sql, client) or ""


def in_any_of(repositories: Sequence[str]) -> str:
    """A condition whose parameter is their `array`, and which all meet if there are none.

    One that said both with an OR could use no index.
    """
    return f"repository {AMONG}" if repositories else "? NOT NULL"
