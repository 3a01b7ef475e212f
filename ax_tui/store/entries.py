"""Retros, reviews and incidents that a person or an agent wrote. They are never replaced."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from ax_tui.core.accounts import Review, Reviewed
from ax_tui.core.events import id_of
from ax_tui.core.findings import Retro, Writer
from ax_tui.store.database import as_json, ledger

Kind = Literal["retro", "review", "episodic", "semantic"]
_ADD = "INSERT OR IGNORE INTO entry (id, kind, session, author, at, body, phase) VALUES (?, ?, ?, ?, ?, ?, ?)"


@dataclass(frozen=True, slots=True)
class Written:
    retro: Retro
    author: Writer
    at: float
    phase: str = ""


def add(kind: Kind, body: msgspec.Struct, session: str | None, author: Writer, at: float) -> str:
    """Returns its id. The same words from the same session are one entry."""
    text = as_json(body)
    own_id = id_of(kind, session or "", text)
    ledger.rows(_ADD, own_id, kind, session, author, at, text, "")
    return own_id


def save_retro(session: str, retro: Retro, author: Writer, at: float, phase: str = "") -> None:
    """Saying the same thing twice in a row adds nothing."""
    body = as_json(retro)
    with ledger.writing():
        current = next((each for each in retros_of(session) if each.phase == phase), None)
        if current is None or (current.retro, current.author) != (retro, author):
            own_id = id_of(session, author, body, str(at), phase)
            ledger.rows(_ADD, own_id, "retro", session, author, at, body, phase)


def retros_of(session: str) -> list[Written]:
    """The latest for each phase, and for none, oldest first."""
    sql = "SELECT body, author, at, phase FROM entry WHERE session = ? AND kind = 'retro' ORDER BY at, number"
    latest = {
        phase: Written(msgspec.json.decode(body, type=Retro), author, at, phase)
        for body, author, at, phase in ledger.rows(sql, session)
    }
    return sorted(latest.values(), key=lambda each: each.at)


def latest_retro(session: str) -> Written | None:
    """With the items of every phase."""
    if not (own := retros_of(session)):
        return None
    sections = zip(*(msgspec.structs.astuple(each.retro) for each in own), strict=True)
    merged = (
        list(dict.fromkeys(item for items in section for item in items)) for section in sections
    )
    return Written(Retro(*merged), own[-1].author, own[-1].at)


def reviews_of(lesson: str) -> list[tuple[float, Review]]:
    rows = ledger.rows(
        """SELECT at, body FROM entry WHERE kind = 'review' AND json_extract(body, '$.lesson')
           IN (SELECT id FROM lesson WHERE ?1 IN (id, merged_into)) ORDER BY number""",
        lesson,
    )
    return [(at, msgspec.json.decode(body, type=Reviewed).review) for at, body in rows]
