"""Wordings, grouped by cause. One that leads its group can be found by each of its words."""

import sys
from collections.abc import Collection
from typing import NamedTuple

from ax_tui.store.database import graph


class Leader(NamedTuple):
    kind: str
    words: list[str]
    cause: str
    meaning: bytes | None


def cause_of(kind: str, words: str) -> str | None:
    cause: str | None = graph.value(
        "SELECT cause FROM phrase WHERE kind = ? AND words = ?", kind, words
    )
    return cause


def add(kind: str, words: str, cause: str, meaning: bytes | None, leads: bool) -> None:
    sql = "INSERT INTO phrase VALUES (NULL, ?, ?, ?, ?)"
    number = graph.rows(sql, kind, words, cause, meaning).lastrowid
    if leads:
        _lead(number or 0, words)


def first_leaders_with(word: str, limit: int) -> list[int]:
    sql = "SELECT phrase FROM phrase_word WHERE word = ? ORDER BY phrase LIMIT ?"
    return graph.column(sql, word, limit)


def leader(number: int) -> Leader:
    sql = "SELECT kind, words, cause, meaning FROM phrase WHERE id = ?"
    kind, words, cause, meaning = graph.rows(sql, number).fetchone()
    return Leader(kind, list(map(sys.intern, words.split())), cause, meaning)


def keep_only(cause: str, kept: Collection[str]) -> None:
    """Drop a cause's other wordings. The oldest that is left then leads."""
    rows = graph.rows("SELECT id, words FROM phrase WHERE cause = ? ORDER BY id", cause).fetchall()
    for number, words in rows:
        if words not in kept:
            graph.rows("DELETE FROM phrase WHERE id = ?", number)
            sql = "DELETE FROM phrase_word WHERE word = ? AND phrase = ?"
            graph.run_many(sql, ((word, number) for word in words.split()))
    for number, words in [row for row in rows if row[1] in kept][:1]:
        _lead(number, words)


def clear() -> None:
    graph.rows("DELETE FROM phrase")
    graph.rows("DELETE FROM phrase_word")


def _lead(number: int, words: str) -> None:
    sql = "INSERT OR IGNORE INTO phrase_word VALUES (?, ?)"
    graph.run_many(sql, ((word, number) for word in words.split()))
