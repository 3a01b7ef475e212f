"""The full-text index. Each owner, such as a session, keeps its own documents up to date."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple
from zlib import crc32

from msgspec import Struct

from ax_tui.core.lazy_regex import lazy
from ax_tui.store.database import graph
from ax_tui.store.graph import chapters
from ax_tui.store.graph.sessions import Within

# Turns are numbered below this and all else above, so that a search can skip either at no cost.
FIRST_NON_TURN = 1 << 40
# Scripts that have no spaces are indexed a character at a time, and searched as phrases.
UNSPACED = (
    r"\u0e00-\u0e7f\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
)
GAP = "\u200b"
_RUN = lazy(f"[{UNSPACED}]+")
# Anything but Latin letters, punctuation, arrows, boxes and emoji.
_MAY_NEED_WORK = lazy(r"[^\x00-\u02ff\u2010-\u2125\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]")
_OTHER_WIDTH = lazy(r"[０-９Ａ-Ｚａ-ｚｦ-ﾟ]+")
# The `place` of what belongs to the user. That of anything else is its repository.
ANYWHERE = "anywhere"
TURN_KINDS = ("prompt", "brief", "reply", "call")
# They stand around each match in a snippet.
OPEN, CLOSE = "\x01", "\x02"
# Of a call, the start of its command or path, and of its error.
_TURNS = """
    SELECT key, kind, at,
           CASE WHEN kind != 'call' THEN text
                WHEN outcome = 'failed' THEN substr(text, 1, 300) || char(10) || substr(output, 1, 400)
                ELSE substr(text, 1, 300) END, ?2
    FROM event WHERE session = ?1 AND number > ?3
      AND (kind IN ('prompt', 'brief', 'reply') OR tool IN ('shell', 'edit', 'web') OR outcome = 'failed')
"""
_STORED = "SELECT ref, digest, id FROM document WHERE owner = ?1"
_MATCHES = """
    SELECT bm25(document_text, 1, 0), document.id, kind, ref, at, owner, repository
    FROM document_text CROSS JOIN document ON document.id = document_text.rowid
    WHERE document_text MATCH ?1 AND document_text.rowid BETWEEN ?2 AND ?3
      AND instr(?4, kind) AND at BETWEEN ?5 AND ?6
      AND (?7 = '' OR ?7 = (SELECT client FROM session WHERE number = abs(owner)))
    ORDER BY document_text.rowid DESC LIMIT ?8
"""


class Document(NamedTuple):
    """`kind` is that of a turn, or another source."""

    ref: int | str
    kind: str
    at: float
    text: str
    repository: str | None = None


class Match(Struct, gc=False):
    """The lower its `rank`, the better."""

    rank: float
    document: int
    kind: str
    ref: int | str
    at: float
    owner: int | str
    repository: str | None


def spaced(text: str) -> str:
    if text.isascii() or not _MAY_NEED_WORK.search(text):
        return text
    text = _OTHER_WIDTH.sub(_usual_width, unicodedata.normalize("NFC", text))
    return _RUN.sub(lambda run: GAP + GAP.join(run[0]) + GAP, text)


def _usual_width(letters: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", letters[0])


def replace(owner: int | str, documents: Iterable[Document]) -> None:
    """Set an owner's documents in the index.

    Only what has changed is written. A session's number owns its turns, and its negative its retro.
    """
    _replace(owner, documents, graph.rows(_STORED, owner))


def _replace(
    owner: int | str, documents: Iterable[Document], stored: Iterable[tuple[int | str, int, int]]
) -> None:
    stale = {(ref, digest): number for ref, digest, number in stored}
    fresh = []
    for document in documents:
        digest = crc32(f"{document.repository}{document.text}".encode(errors="replace"))
        if stale.pop((document.ref, digest), None) is None:
            fresh.append((document, digest))
    graph.run_many("DELETE FROM document WHERE id = ?", zip(stale.values()))
    graph.run_many("DELETE FROM document_text WHERE rowid = ?", zip(stale.values()))
    _add(owner, [each for each in fresh if each[0].kind in TURN_KINDS], 0, FIRST_NON_TURN)
    _add(owner, [each for each in fresh if each[0].kind not in TURN_KINDS], FIRST_NON_TURN, 1 << 62)


def _add(owner: int | str, fresh: list[tuple[Document, int]], low: int, high: int) -> None:
    if not fresh:
        return
    last = graph.value("SELECT id FROM document WHERE id < ? ORDER BY id DESC LIMIT 1", high)
    numbered = list(enumerate(fresh, max(last or 0, low) + 1))
    graph.run_many(
        "INSERT INTO document VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((n, owner, d.ref, d.kind, d.repository, d.at, digest) for n, (d, digest) in numbered),
    )
    graph.run_many(
        "INSERT INTO document_text (rowid, text, place) VALUES (?, ?, ?)",
        (
            (n, spaced(d.text), d.repository or (ANYWHERE if d.kind in ("skill", "lesson") else ""))
            for n, (d, _) in numbered
        ),
    )


class Waiting(NamedTuple):
    number: int
    id: str
    ended_at: float
    repository: str | None
    turns: int


def waiting_sessions(stage: Literal["search", "retros"]) -> list[Waiting]:
    """Those whose turns, or whose retros, are queued for the index, oldest first."""
    sql = """SELECT number, id, ended_at, repository, turns FROM pending JOIN session ON number = item
             WHERE stage = ? ORDER BY ended_at, number"""
    return list(map(Waiting._make, graph.rows(sql, stage)))


def index_turns(session: int, repository: str | None) -> None:
    """Of a long session, only those after its finished chapters."""
    if after := chapters.indexed_to(session):
        late = "SELECT key FROM event WHERE session = ?1 AND number > ?2"
        stored = graph.rows(f"{_STORED} AND ref IN ({late})", session, after)
    else:
        stored = graph.rows(_STORED, session)
    _replace(session, map(Document._make, graph.rows(_TURNS, session, repository, after)), stored)


def matches(expression: str, within: Within, sources: Collection[str], limit: int) -> list[Match]:
    """The newest turns that match, if `turn` is a source, and as many from the other sources."""
    groups: list[tuple[int, int, Collection[str]]] = [
        (0, FIRST_NON_TURN, TURN_KINDS if "turn" in sources else ()),
        (FIRST_NON_TURN, 1 << 62, set(sources) - {"turn"}),
    ]
    wanted = f"text:({expression})"
    if within.repository is not None:
        wanted += f' AND place:({ANYWHERE} OR "{within.repository or ANYWHERE}")'
    filters = within.since, within.until, within.client, limit
    return [
        Match(*row)
        for low, high, kinds in groups
        if kinds
        for row in graph.rows(_MATCHES, wanted, low, high, " ".join(kinds), *filters)
    ]


def snippet(document: int, expression: str) -> str:
    """The part of a document that matches best, with each match between `OPEN` and `CLOSE`."""
    marked = graph.value(
        """SELECT snippet(document_text, 0, ?, ?, '…', iif(instr(text, ?), 60, 28)) FROM document_text
           WHERE document_text MATCH ? AND rowid = ?""",
        *(OPEN, CLOSE, GAP, f"text:({expression})", document),
    )
    return (marked or "").replace(GAP, "")


def compact() -> None:
    """Merge the index, which drops the words of deleted documents."""
    graph.rows("INSERT INTO document_text (document_text) VALUES ('optimize')")


def verify() -> None:
    """Raises if the index does not agree with its documents."""
    graph.rows("INSERT INTO document_text (document_text) VALUES ('integrity-check')")
