"""Retros that a person or an agent wrote. They are kept in the ledger, and never replaced."""

from dataclasses import dataclass

import msgspec

from ax_tui.core.events import id_of
from ax_tui.core.findings import Retro, Writer
from ax_tui.store.database import as_json, ledger


@dataclass(frozen=True, slots=True)
class Written:
    retro: Retro
    author: Writer
    at: float


def save_retro(session: str, retro: Retro, author: Writer, at: float) -> None:
    """Saying the same thing twice in a row adds nothing."""
    body = as_json(retro)
    with ledger.writing():
        current = latest_retro(session)
        if current is None or (current.retro, current.author) != (retro, author):
            ledger.rows(
                "INSERT OR IGNORE INTO entry (id, kind, session, author, at, body) VALUES (?, 'retro', ?, ?, ?, ?)",
                *(id_of(session, author, body, str(at)), session, author, at, body),
            )


def latest_retro(session: str) -> Written | None:
    sql = """SELECT body, author, at FROM entry WHERE session = ? AND kind = 'retro'
             ORDER BY at DESC, number DESC LIMIT 1"""
    for body, author, at in ledger.rows(sql, session).fetchall():
        return Written(msgspec.json.decode(body, type=Retro), author, at)
    return None
