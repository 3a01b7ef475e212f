"""What the user had ax forget. A tombstone holds ids and folder names, and nothing that was said."""

from typing import NamedTuple

import msgspec

from ax_tui.core import clock
from ax_tui.store.database import as_json, ledger


class Covers(msgspec.Struct, omit_defaults=True):
    """`turns` are keys, which bar the copies in a later fork. `aliases` are a repository's.

    `lessons` are those that had evidence from it.
    """

    sessions: list[str] = []
    turns: list[int] = []
    folders: list[str] = []
    aliases: list[str] = []
    repositories: list[str] = []
    lessons: list[str] = []


class Tombstone(NamedTuple):
    """`name` is a session's id or a folder."""

    name: str
    at: float
    covers: Covers


def listed(condition: str = "TRUE") -> list[Tombstone]:
    rows = ledger.rows(
        f"SELECT name, at, covers FROM tombstone WHERE {condition} ORDER BY at, name"
    )
    return [Tombstone(name, at, msgspec.json.decode(own, type=Covers)) for name, at, own in rows]


def unfinished() -> list[Tombstone]:
    return listed("NOT is_carried_out")


def save(name: str, covers: Covers) -> None:
    """Adds to what one of this name already covers."""
    with ledger.writing():
        earlier = next(
            (tombstone.covers for tombstone in listed() if tombstone.name == name), Covers()
        )
        pairs = zip(*map(msgspec.structs.astuple, (earlier, covers)), strict=True)
        both = Covers(*(sorted({*old, *new}) for old, new in pairs))
        sql = "INSERT OR REPLACE INTO tombstone VALUES (?, ?, 0, ?)"
        ledger.rows(sql, name, clock.now(), as_json(both))


def add_session(covers: Covers, session: str) -> None:
    """To the stored tombstone of the repository that these cover. Nothing of it is stored, so nothing is wiped."""
    for tombstone in listed():
        if tombstone.covers.aliases == covers.aliases and session not in tombstone.covers.sessions:
            tombstone.covers.sessions.append(session)
            ledger.rows(
                "UPDATE tombstone SET covers = ? WHERE name = ?",
                as_json(tombstone.covers),
                tombstone.name,
            )
