"""Write and read events and token usage in bulk."""

from collections.abc import Collection, Iterable, Mapping
from itertools import starmap
from typing import Literal, NamedTuple

import msgspec

from ax_tui.core.events import Event, Usage
from ax_tui.store.database import array, as_json, graph
from ax_tui.store.graph import chapters

Table = Literal["event", "usage"]
# `steps` are what a check looks at, and `placed` are the turns that may name a folder.
Selection = Literal["all", "steps", "placed"]
_SELECTIONS: dict[Selection, str] = {
    "all": "TRUE",
    "steps": "kind = 'prompt' OR outcome IN ('ok', 'failed', 'denied')",
    "placed": "kind = 'call' OR cwd != ''",
}

_decode = msgspec.json.Decoder().decode
# A file that is read again must not turn a finished call back into a pending one, and a later
# file that replays a turn must not move it. A call that was open in a saved reader state may lack
# the last three fields, so they are never unset.
_SAVE_EVENT = """
    INSERT INTO event (key, session, file, at, kind, tool, outcome, exit_code, name, cwd, branch,
                       call_id, output_at, output_size, arguments, text, output, shas,
                       asks, is_escalated, in_background)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET
        (file, at, kind, tool, outcome, exit_code, name, cwd, branch, call_id, output_at,
         output_size, arguments, text, output, shas)
        = (excluded.file, excluded.at, excluded.kind, excluded.tool, excluded.outcome,
           excluded.exit_code, excluded.name, excluded.cwd, excluded.branch, excluded.call_id,
           excluded.output_at, excluded.output_size, excluded.arguments, excluded.text,
           excluded.output, excluded.shas),
        (asks, is_escalated, in_background)
        = (max(asks, excluded.asks), is_escalated OR excluded.is_escalated,
           in_background OR excluded.in_background)
    WHERE outcome = 'pending'
       OR excluded.outcome != 'pending' AND (excluded.file = file OR excluded.at <= at)
"""
_SAVE_USAGE = """
    INSERT INTO usage (key, session, model, input, output, cache_read, cache_write, cache_write_1h, at)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET (model, input, output, cache_read, cache_write, cache_write_1h, at)
        = (excluded.model, excluded.input, excluded.output, excluded.cache_read, excluded.cache_write,
           excluded.cache_write_1h, excluded.at), dollars = NULL
    WHERE excluded.output >= output
"""
_TALLY = """
    UPDATE session SET
        (turns, started_at, ended_at, prompts, tool_calls, failed_calls, interrupts, rejections) = (
            SELECT count(*), coalesce(min(at), opened_at), coalesce(max(at), opened_at),
                   total(kind = 'prompt' AND role = ''), total(kind = 'call'),
                   total(outcome = 'failed'), total(kind = 'interrupt'), total(outcome = 'rejected')
            FROM event WHERE event.session = session.number),
        (input_tokens, output_tokens, cache_read_tokens, cache_write_tokens) = (
            SELECT total(input), total(output), total(cache_read), total(cache_write)
            FROM usage WHERE usage.session = session.number),
        opening = coalesce((
            SELECT substr(text, 1, 300) FROM event
            WHERE event.session = session.number AND (kind = 'brief' OR kind = 'prompt' AND role = '')
            ORDER BY event.number LIMIT 1), '')
    WHERE number = ?
"""


def save_events(events: Iterable[Event], numbers: Mapping[str, int], file: int) -> None:
    graph.run_many(
        _SAVE_EVENT,
        (
            (
                event.key, numbers[event.session], file, event.at, event.kind, event.tool,
                event.outcome, event.exit_code, event.name, event.cwd, event.branch, event.call_id,
                event.output_at, event.output_size, event.arguments and as_json(event.arguments),
                event.text, event.output, event.shas, event.asks, event.is_escalated,
                event.in_background,
            )
            for event in events
        ),
    )  # fmt: skip


def save_folders(events: Iterable[Event]) -> None:
    sql = "UPDATE event SET cwd = ?1 WHERE key = ?2 AND cwd != ?1"
    graph.run_many(sql, ((event.cwd, event.key) for event in events if event.cwd))


def has_several_files(session: int) -> bool:
    return bool(graph.value("SELECT min(file) < max(file) FROM event WHERE session = ?", session))


def put_in_order(session: int, positions: Mapping[int, int]) -> None:
    """Merge a session's files by time. Each keeps its own order, or that of `positions`, by key."""
    sql = "SELECT number, key, file, at FROM event WHERE session = ? ORDER BY number"
    rows = graph.rows(sql, session).fetchall()
    in_file, position = [], -1
    for number, key, file, at in rows:
        position = positions.get(key, position)
        in_file.append((position, number, file, at))
    latest: dict[int, float] = {}
    merged = []
    for index, (_, number, file, at) in enumerate(sorted(in_file)):
        latest[file] = max(at, latest.get(file, at))
        merged.append((latest[file], index, number))
    pairs = zip(rows, sorted(merged), strict=True)
    moves = [(new, old) for (new, *_), (*_, old) in pairs if new != old]
    graph.run_many("UPDATE event SET number = -? WHERE number = ?", moves)
    graph.rows("UPDATE event SET number = -number WHERE number < 0")


def save_usage(usage: Collection[Usage], numbers: Mapping[str, int]) -> None:
    """A client may tell a reply's tokens long after it, when its chapter has been costed without them."""
    for session in {u.session for u in usage}:
        chapters.drop_since(numbers[session], min(u.at for u in usage if u.session == session))
    graph.run_many(
        _SAVE_USAGE,
        (
            (
                u.key, numbers[u.session], u.model, u.input, u.output, u.cache_read, u.cache_write,
                u.cache_write_1h, u.at,
            )
            for u in usage
        ),
    )  # fmt: skip


def owners(table: Table, keys: Iterable[int]) -> list[tuple[int, int]]:
    """The keys that are already stored, each with its session's number."""
    sql = f"SELECT t.key, t.session FROM json_each(?) AS j JOIN {table} AS t ON t.key = j.value"
    return graph.rows(sql, array(keys)).fetchall()


def delete(table: Table, keys: Iterable[int]) -> None:
    graph.run_many(f"DELETE FROM {table} WHERE key = ?", ((key,) for key in keys))


def tally(numbers: Iterable[int]) -> None:
    """Bring the counts on each session's row up to date with its events."""
    graph.run_many(_TALLY, ((number,) for number in numbers))


def events_of(number: int, session_id: str, only: Selection = "all") -> list[Event]:
    """A session's events, in order."""
    return _events_where(number, session_id, _SELECTIONS[only])


def _events_where(number: int, session_id: str, condition: str) -> list[Event]:
    rows = graph.rows(
        f"""SELECT key, ?2, at, kind, text, tool, name, arguments, cwd, branch, outcome, exit_code,
                   output, output_size, output_at, call_id, shas, asks, is_escalated, in_background
            FROM event WHERE session = ?1 AND ({condition}) ORDER BY number""",
        number,
        session_id,
    )
    found = list(starmap(Event, rows))
    for event in found:
        if event.arguments:
            event.arguments = _decode(str(event.arguments))
    return found


class Window(NamedTuple):
    """An event with its session's folder, its turn there, and its neighbours in order."""

    event: Event
    folder: str
    turn: int
    before: list[Event]
    after: list[Event]


def window(key: int, before: int, after: int) -> Window | None:
    found = graph.rows(
        """SELECT own.session, id, coalesce(checkout, session.cwd),
                  (SELECT count(*) FROM event AS e WHERE e.session = own.session AND e.number <= own.number)
           FROM event AS own JOIN session ON session.number = own.session WHERE key = ?""",
        key,
    ).fetchall()
    for session, session_id, folder, turn in found:
        start = max(0, turn - 1 - before)
        span = f"""SELECT number FROM event WHERE session = ?1
                   ORDER BY number LIMIT {turn + after - start} OFFSET {start}"""
        near, at = _events_where(session, session_id, f"number IN ({span})"), turn - 1 - start
        return Window(near[at], folder, turn, near[:at], near[at + 1 :])
    return None


def key_at(session: int, turn: int) -> int | None:
    sql = "SELECT key FROM event WHERE session = ? ORDER BY number LIMIT 1 OFFSET ?"
    key: int | None = graph.value(sql, session, turn - 1) if turn > 0 else None
    return key


def file_of(event: Event) -> bytes | None:
    path: bytes | None = graph.value(
        "SELECT path FROM event JOIN source_file ON file = id WHERE key = ?", event.key
    )
    return path


def place_of(key: int) -> tuple[str, int] | None:
    """The id of an event's session, and its turn there, counting from 1."""
    rows = graph.rows(
        """SELECT id, (SELECT count(*) FROM event AS e WHERE e.session = own.session AND e.number <= own.number)
           FROM event AS own JOIN session ON session.number = own.session WHERE key = ?""",
        key,
    ).fetchall()
    return rows[0] if rows else None


def times_in_file(session: int, file: int) -> list[tuple[int, float]]:
    """The key and time of each of a session's events that came from one file."""
    sql = "SELECT key, at FROM event WHERE session = ? AND file = ?"
    return graph.rows(sql, session, file).fetchall()


def stored_usage(keys: Iterable[int]) -> dict[int, tuple[str, str, int, int]]:
    """By key, the session's id and family, and the tokens in and out."""
    rows = graph.rows(
        """SELECT usage.key, session.id, family, input, output FROM json_each(?) AS j
           JOIN usage ON usage.key = j.value JOIN session ON number = usage.session""",
        array(keys),
    )
    return {row[0]: row[1:] for row in rows}


def rekey_usage(old: int, new: int) -> bool:
    """False if the new key is taken."""
    return bool(graph.rows("UPDATE OR IGNORE usage SET key = ? WHERE key = ?", new, old).rowcount)


def largest_context(session: int) -> int:
    """The most tokens that one of its replies read and wrote, or 0."""
    sql = "SELECT max(input + cache_read + cache_write + output) FROM usage WHERE session = ?"
    return graph.value(sql, session) or 0
