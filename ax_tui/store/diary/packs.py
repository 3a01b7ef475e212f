"""Learnings with their incidents, as one signed file."""

from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from ax_tui.core import utf8
from ax_tui.core.entry_bodies import Incident, Learning
from ax_tui.core.errors import AxError
from ax_tui.core.publishing import EMAIL, without_homes
from ax_tui.core.redaction import clean
from ax_tui.store.database import as_json
from ax_tui.store.diary import sealing
from ax_tui.store.ledger.entries import Entry

FORMAT = 1
MAX_BYTES = 8 << 20
CHARACTERS_PER_TOKEN = 4


class Pack(Struct, forbid_unknown_fields=True):
    format: int
    signer: str
    entries: Annotated[list[Entry], Meta(max_length=5_000)]
    signature: str

    @property
    def id(self) -> str:
        return sealing.content_id([self.format, self.signer, [entry.id for entry in self.entries]])

    @property
    def tokens(self) -> int:
        return tokens_in(self.entries)

    def learnings(self) -> Iterator[tuple[Entry, list[Entry]]]:
        incidents = {entry.id: entry for entry in self.entries if entry.form == "incident"}
        for entry in self.entries:
            if entry.form == "learning":
                yield (
                    entry,
                    [incidents[other] for other in dict.fromkeys(entry.related("derived_from"))],
                )

    def as_a_file(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def tokens_in(group: list[Entry]) -> int:
    """Of their words. The ids and signatures never reach a model."""
    return sum(len(as_json(list(entry.body.values()))) for entry in group) // CHARACTERS_PER_TOKEN


def pack_of(groups: list[tuple[Entry, list[Entry]]], budget: int) -> Pack:
    """Each group is a learning and its incidents. One that does not fit is left out whole."""
    packed: list[Entry] = []
    for learning, sources in groups:
        incidents = list(map(_copy, sources))
        own = [*incidents, _copy(learning, incidents)]
        if tokens_in([*packed, *own]) <= budget:
            packed += own
    pack = Pack(FORMAT, sealing.own_signer(), packed, "")
    return replace(pack, signature=sealing.sign("pack", pack.id))


def _copy(entry: Entry, sources: list[Entry] | None = None) -> Entry:
    """Signed afresh, without the raw report or anything that is about this machine."""
    body: Struct = (
        replace(entry.read_as(Learning), lesson="")
        if entry.form == "learning"
        else replace(
            entry.read_as(Incident),
            raw="",
            repository=None,
            branch="",
            dirty_files=[],
            recent_failures=[],
        )
    )
    fields = {
        name: list(map(_redacted, value)) if isinstance(value, list) else value and _redacted(value)
        for name, value in msgspec.structs.asdict(body).items()
    }
    relations = [("derived_from", entry.id) for entry in sources or ()]
    tags = list(map(_redacted, entry.tags))
    return sealing.sealed(
        replace(entry, previous=None, session=None, tags=tags, relations=relations, body=fields)
    )


def _redacted(text: str) -> str:
    return EMAIL.sub("[email]", without_homes(clean(text)))


def read_pack(content: bytes, name: str) -> Pack:
    """Raises AxError unless all of it is as its author signed it."""
    try:
        if len(content) > MAX_BYTES:
            raise ValueError("it is over 8 MiB")
        values = msgspec.json.decode(utf8.decode(content, name))
        if isinstance(values, dict) and values.get("format", FORMAT) != FORMAT:
            raise AxError("This pack was made by a newer ax. Upgrade ax to import it.")
        pack = msgspec.convert(values, Pack)
        _ensure_genuine(pack)
    except (ValueError, RecursionError) as error:
        raise AxError(f"Nothing was imported: {error}. Ask its author for a fresh pack.") from None
    return pack


def _ensure_genuine(pack: Pack) -> None:
    if not sealing.is_signed("pack", pack.id, pack.signer, pack.signature):
        raise ValueError("the pack's signature is not its author's")
    incidents = {entry.id for entry in pack.entries if entry.form == "incident"}
    for entry in pack.entries:
        if fault := sealing.fault_in(entry):
            raise ValueError(f"entry {entry.id[:60]} was altered, as {fault}")
        allowed = {("derived_from", other) for other in incidents if entry.form == "learning"}
        is_plain = entry.is_imported and entry.session is None and 0 < entry.at < 1e10
        if not (is_plain and entry.signer == pack.signer and allowed.issuperset(entry.relations)):
            raise ValueError(f"entry {entry.id} does not belong in a pack")
        if entry.form not in ("incident", "learning"):
            raise ValueError(f"entry {entry.id} is neither an incident nor a learning")
        msgspec.convert(entry.body, Incident if entry.form == "incident" else Learning)
