"""What the user had ax forget. A tombstone holds ids and folder names, and nothing that was said."""

from typing import NamedTuple

import msgspec

from ax_tui.core import clock
from ax_tui.store.database import as_json, ledger
from ax_tui.store.ledger.models import StoredTombstone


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


def listed(only_unfinished: bool = False) -> list[Tombstone]:
    rows = StoredTombstone.select().order_by(StoredTombstone.at, StoredTombstone.name)
    if only_unfinished:
        rows = rows.where(~StoredTombstone.is_carried_out)
    return [
        Tombstone(row.name, row.at, msgspec.json.decode(row.covers, type=Covers)) for row in rows
    ]


def unfinished() -> list[Tombstone]:
    return listed(only_unfinished=True)


def mark_carried_out(tombstone: Tombstone) -> None:
    """Note that a tombstone's work is done. Unless more has been added to it since it was read."""
    StoredTombstone.update(is_carried_out=True).where(
        StoredTombstone.name == tombstone.name, StoredTombstone.at == tombstone.at
    ).execute()


def remove(name: str) -> None:
    StoredTombstone.delete().where(StoredTombstone.name == name).execute()


def save(name: str, covers: Covers) -> None:
    """Adds to what one of this name already covers."""
    with ledger.writing():
        earlier = next(
            (tombstone.covers for tombstone in listed() if tombstone.name == name), Covers()
        )
        pairs = zip(*map(msgspec.structs.astuple, (earlier, covers)), strict=True)
        both = Covers(*(sorted({*old, *new}) for old, new in pairs))
        StoredTombstone.insert(
            name=name, at=clock.now(), is_carried_out=False, covers=as_json(both)
        ).on_conflict_replace().execute()


def add_session(covers: Covers, session: str) -> None:
    """To the stored tombstone of the repository that these cover. Nothing of it is stored, so nothing is wiped."""
    for tombstone in listed():
        if tombstone.covers.aliases == covers.aliases and session not in tombstone.covers.sessions:
            tombstone.covers.sessions.append(session)
            StoredTombstone.update(covers=as_json(tombstone.covers)).where(
                StoredTombstone.name == tombstone.name
            ).execute()
