"""Stores: places, such as a database, in which a client keeps many sessions together.

Each session there is a transcript of its own, whose path is the store's followed by the session's id.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from ax_tui.clients.transcripts.files import Transcript, find_transcripts
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client


class Store(Struct, frozen=True):
    """`stamp` changes as it is written. Until `is_settled`, it may also change under one stamp."""

    client: Client
    path: str
    stamp: str
    is_settled: bool


class StoreCode(Protocol):
    """What a client's `stores.py` exports."""

    def find(self, on_error: Callable[[str, OSError], None]) -> list[Store]:
        """Opens none of them, as it is asked twice a second."""

    def transcripts_in(self, store: Store) -> list[Transcript]:
        """The size or the time of each changes when its session does. Raises OSError."""


def find_stores(clients: Iterable[Client], on_error: Callable[[str, OSError], None]) -> list[Store]:
    return [
        store
        for client in dict.fromkeys(clients)
        if CLIENTS[client].transcripts.has_stores
        for store in _code_of(client).find(on_error)
    ]


def transcripts_in(
    stores: Iterable[Store], on_error: Callable[[str, OSError], None]
) -> list[Transcript]:
    found = []
    for store in stores:
        try:
            found += _code_of(store.client).transcripts_in(store)
        except OSError as error:
            on_error(store.path, error)
    return found


def every_transcript(
    profiles: list[tuple[Client, Path]], on_error: Callable[[str, OSError], None]
) -> list[Transcript]:
    """Those that are files and those in stores, newest first."""
    stores = find_stores((client for client, _ in profiles), on_error)
    return newest_first(find_transcripts(profiles, on_error) + transcripts_in(stores, on_error))


def newest_first(transcripts: list[Transcript]) -> list[Transcript]:
    return sorted(transcripts, key=lambda transcript: -transcript.modified_ns)


def _code_of(client: Client) -> StoreCode:
    code: StoreCode = CLIENTS[client].code("stores")
    return code
