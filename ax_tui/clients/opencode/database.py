"""Read sessions from an OpenCode database, which OpenCode may be writing and which has its credentials.

Each query is a transaction of its own, so none is held for long. This is the only SQL outside `store/`.
"""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from ax_tui.clients.opencode.rows import MOVED, OPEN_MESSAGES, Header, Listed, Row
from ax_tui.core import utf8

Found = TypeVar("Found")

_ATTEMPTS = 4
_PAUSE_SECONDS = 0.05
_UNLOCKED = "immutable=1"
_PASSING = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL", "SQLITE_READONLY")
# The second generation copies the first's sessions under the same ids, and leaves the old tables.
_SESSIONS = ("session_v2", "session")
# Each table of messages, with that of their parts and the order of each.
_MESSAGES = {
    "session_message": ("session_part", "seq", "ordinal"),
    "message": ("part", "time_created", "id"),
}
_READABLE = frozenset(("sqlite_master", *_SESSIONS, *_MESSAGES, "session_part", "part"))
_FACTS = ("directory", "title", "version", "agent", "parent_id", "fork_session_id", "permission")


def stamp_of(path: str) -> tuple[tuple[int, int], ...]:
    """The time and size of the database, and of the log or journal that has its latest changes."""
    real = os.path.realpath(path)
    found = [os.stat(real)]
    for suffix in ("-wal", "-journal"):
        try:
            found.append(os.stat(real + suffix))
        except FileNotFoundError:
            continue
    return tuple((each.st_mtime_ns, each.st_size) for each in found)


def sessions_in(path: str) -> list[Listed]:
    """Raises OSError."""
    return read(path, lambda connection: _Sessions(connection).listed())


def session_of(path: str, session: str) -> list[Header | Row]:
    """Nothing if it has been deleted. Raises OSError."""
    return read(path, lambda connection: _Sessions(connection).whole(session))


def read(path: str, query: Callable[[sqlite3.Connection], Found]) -> Found:
    """Run queries on the session tables, without making OpenCode wait. Raises OSError."""
    real, cause = os.path.realpath(path), ""
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt * _PAUSE_SECONDS)
        before, options = stamp_of(real), _options(real)
        try:
            uri = f"{Path(real).as_uri()}?mode=ro&{options}"
            with closing(sqlite3.connect(uri, uri=True, timeout=_PAUSE_SECONDS)) as connection:
                connection.text_factory = utf8.mended
                connection.set_authorizer(_authorize)
                found = query(connection)
            is_still = stamp_of(real) == before and not _has_bytes(f"{real}-journal")
            if is_still or options != _UNLOCKED:
                return found
            cause = "OpenCode is writing it"
        except sqlite3.Error as error:
            cause = str(error)
            is_busy = getattr(error, "sqlite_errorname", "").startswith(_PASSING)
            if not is_busy and stamp_of(real) == before:
                raise OSError(0, _explained(real, cause)) from error
    raise OSError(0, f"it is busy ({cause}); ax will try again")


def _options(path: str) -> str:
    """Merely read-only, SQLite would create a log and its index, or write to that index.

    With no log the file is complete, and is read with no lock: its stamp then shows if it changed.
    """
    if _has_bytes(f"{path}-wal"):
        return "readonly_shm=1" if os.path.exists(f"{path}-shm") else ""
    return _UNLOCKED


def _has_bytes(path: str) -> bool:
    try:
        return os.path.getsize(path) > 0
    except FileNotFoundError:
        return False


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_READ:
        return sqlite3.SQLITE_OK if table in _READABLE else sqlite3.SQLITE_DENY
    is_a_query = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
    return sqlite3.SQLITE_OK if is_a_query else sqlite3.SQLITE_DENY


def _explained(path: str, cause: str) -> str:
    if not os.access(path, os.R_OK):
        return "it may not be read; make it readable"
    if cause.startswith("no such"):
        return f"its layout is not one that ax knows ({cause}); upgrade ax"
    return f"it is damaged ({cause}); restore it from a backup, or move it away"


class _Sessions:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        tables = {
            name for (name,) in self._all("SELECT name FROM sqlite_master WHERE type = 'table'")
        }
        self._tables = tables & _READABLE
        self._sessions = [name for name in _SESSIONS if name in tables]
        self._messages = [name for name in _MESSAGES if name in tables]
        if tables and not (self._sessions and self._messages):
            raise sqlite3.OperationalError("no such table: session or message")

    def _all(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def listed(self) -> list[Listed]:
        updated: dict[str, int] = {}
        for table in self._sessions:
            sql = f"SELECT CAST(id AS TEXT), CAST(time_updated AS INT) FROM {table}"
            for session, at in self._all(sql):
                updated[session] = max(at or 0, updated.get(session, 0))
        return [self._stamped(session, at) for session, at in updated.items() if session]

    def _stamped(self, session: str, updated: int) -> Listed:
        total = 0
        for table in self._messages:
            parts, order, _ = _MESSAGES[table]
            of_parts = f"SELECT max(time_updated) FROM {parts} WHERE message_id = last.id"
            ((count, *times),) = self._all(
                f"""SELECT (SELECT count(*) FROM {table} WHERE session_id = ?1),
                           CAST(max(time_updated) AS INT),
                           CAST(max(({of_parts if parts in self._tables else 0})) AS INT)
                    FROM (SELECT id, time_updated FROM {table} WHERE session_id = ?1
                          ORDER BY {order} DESC LIMIT {OPEN_MESSAGES}) AS last""",
                session,
            )
            total, updated = total + count, max(updated, *(at or 0 for at in times))
        return Listed(session, total, updated)

    def whole(self, session: str) -> list[Header | Row]:
        """From the generation that wrote to it last, and never from both."""
        found = {table: self._header(table, session) for table in self._sessions}
        headers = {table: each for table, each in found.items() if each}
        if not headers:
            return []
        newest = max(headers, key=lambda table: headers[table][0])
        _, header = headers[newest]
        # The upgrade drops these, which say whether the session was headless.
        header.permission = "".join(each.permission for _, each in headers.values())
        for table in self._messages if newest == "session_v2" else reversed(self._messages):
            if rows := self._rows(table, session):
                header.first_move = next((row.data for row in rows if row.kind == MOVED), b"")
                header.fork_session_id = header.fork_session_id or self._origin(table, header)
                return [header, *rows]
            if newest == "session_v2":
                break
        return [header]

    def _header(self, table: str, session: str) -> tuple[int, Header] | None:
        """With the time of its last change. Columns have come and gone between versions."""
        described = self._connection.execute(f"SELECT * FROM {table} LIMIT 0").description
        names = [name for name, *_ in described if name in _FACTS]
        facts = "".join(f", CAST({name} AS TEXT)" for name in names)
        sql = f"""SELECT CAST(time_updated AS INT), CAST(time_created AS INT){facts}
                  FROM {table} WHERE id = ?"""
        for updated, created, *values in self._all(sql, session):
            given = {name: value for name, value in zip(names, values, strict=True) if value}
            return updated or 0, Header(session, created or 0, **given)
        return None

    def _rows(self, table: str, session: str) -> list[Row]:
        parts, order, order_of_parts = _MESSAGES[table]
        kind = "''" if table == "message" else "CAST(type AS TEXT)"
        sql = f"""SELECT CAST(id AS TEXT), CAST(data AS BLOB), {kind} FROM {table}
                  WHERE session_id = ? ORDER BY {order}, id"""
        rows = {own: Row(own, data, [], kind) for own, data, kind in self._all(sql, session)}
        if rows and parts in self._tables:
            sql = f"""SELECT message_id, CAST(data AS BLOB) FROM {parts}
                      WHERE session_id = ? ORDER BY {order_of_parts}"""
            for message, data in self._all(sql, session):
                if message in rows:
                    rows[message].parts.append(data)
        return list(rows.values())

    def _origin(self, table: str, fork: Header) -> str:
        """The first generation does not link a fork, but its copied messages keep their times."""
        sql = f"""SELECT min(time_created), max(time_created) FROM {table}
                  WHERE session_id = ? AND time_created < ?"""
        ((first, last),) = self._all(sql, fork.id, fork.created_ms)
        has = f"EXISTS (SELECT 1 FROM {table} WHERE session_id = own.id AND time_created = ?{{}})"
        for sessions in self._sessions if first else ():
            sql = f"""SELECT CAST(id AS TEXT) FROM {sessions} AS own
                      WHERE own.time_created <= ?2 AND {has.format(1)} AND {has.format(2)}"""
            for (origin,) in self._all(sql, first, last):
                return str(origin)
        return ""
