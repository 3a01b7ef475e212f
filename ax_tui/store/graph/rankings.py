"""Totals across the sessions in a scope, the greatest first.

A column beside a lone `max()` comes from that same row, which makes it the latest example.
"""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ax_tui.store.database import graph
from ax_tui.store.graph.frictions import IS_NOT_THE_WORK
from ax_tui.store.graph.sessions import IN_SCOPE, Within


class CauseCost(NamedTuple):
    cause: str
    problem: str
    event: int
    sessions: int
    calls: int
    tokens: int


class FailingTool(NamedTuple):
    name: str
    failed: int
    calls: int
    sessions: int
    event: int
    error: str


class DiagnosticTotal(NamedTuple):
    code: str
    errors: int
    sessions: int
    files: Counter[str]
    message: str
    event: int


class EditedFile(NamedTuple):
    repository: str | None
    path: str
    sessions: int
    edits: int
    event: int


class TokenTotal(NamedTuple):
    repository: str | None
    model: str
    input: int
    output: int
    cache_read: int
    cache_write: int


def costliest_causes(within: Within) -> Iterator[CauseCost]:
    rows = _rows(
        """cause, finding, max(ended_at), count(DISTINCT family),
           total(coalesce(json_extract(finding, '$.wasted_calls'), 1)) AS all_calls,
           total(json_extract(finding, '$.wasted_tokens')) AS all_tokens""",
        "friction",
        "AND cause != '' AND json_extract(finding, '$.is_told') IS NULL "
        f"GROUP BY cause HAVING total({IS_NOT_THE_WORK}) ORDER BY all_tokens DESC, all_calls DESC",
        within,
    )
    for cause, finding, _, sessions, calls, tokens in rows:
        friction = json.loads(finding)
        yield CauseCost(
            cause, friction["problem"], friction["event"], sessions, int(calls), int(tokens)
        )


def failing_tools(within: Within) -> Iterator[FailingTool]:
    rows = _rows(
        """name, sum(failed) AS failures, sum(failed + worked), count(DISTINCT iif(failed, family, NULL)),
           failure, error, max(iif(failed, ended_at, 0))""",
        "tool_use",
        "GROUP BY name HAVING failures ORDER BY failures DESC, name",
        within,
    )
    return (FailingTool._make(row[:-1]) for row in rows)


def diagnostics(within: Within) -> Iterator[DiagnosticTotal]:
    rows = _rows(
        """code, count(*) AS errors, count(DISTINCT family) AS sessions, json_group_array(own.file),
           message, event, max(ended_at)""",
        "diagnostic",
        "GROUP BY code ORDER BY errors DESC, sessions DESC, code",
        within,
    )
    for code, errors, sessions, names, message, event, _ in rows:
        files = Counter(filter(None, json.loads(names)))
        yield DiagnosticTotal(code, errors, sessions, files, message, event)


def edited_files(within: Within) -> Iterator[EditedFile]:
    rows = _rows(
        "repository, path, count(DISTINCT family) AS sessions, sum(edits) AS edits, event, max(last_at)",
        "edited_file",
        "GROUP BY repository, path ORDER BY sessions DESC, edits DESC, path",
        within,
    )
    return (EditedFile._make(row[:-1]) for row in rows)


def unverified_endings(within: Within) -> Iterator[tuple[str, list[str], int]]:
    """Each one's session title, unchecked files and event, newest first."""
    rows = _rows(
        "iif(title = '', opening, title), finding",
        "friction",
        "AND kind = 'unverified' ORDER BY ended_at DESC",
        within,
    )
    for title, finding in rows:
        friction = json.loads(finding)
        yield title, friction["ran"], friction["event"]


def tokens(within: Within) -> Iterator[TokenTotal]:
    rows = _rows(
        "repository, model, sum(input), sum(output) AS written, sum(cache_read), sum(cache_write)",
        "usage",
        "GROUP BY repository, model HAVING written ORDER BY written DESC",
        within,
    )
    return map(TokenTotal._make, rows)


def _rows(select: str, table: str, rest: str, within: Within) -> list[Any]:
    sql = f"SELECT {select} FROM session JOIN {table} AS own ON own.session = number WHERE {IN_SCOPE} {rest}"
    return graph.rows(sql, *within).fetchall()
