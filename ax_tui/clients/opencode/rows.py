"""What a session is made of. The shapes have the fields of both generations, which never clash."""

from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct, field

from ax_tui.clients.transcripts.lines import BadLine, repaired
from ax_tui.core import utf8

Shape = TypeVar("Shape")
MOVED = "location-switched"
# Only a session's last messages change in place, short of one being added or removed.
OPEN_MESSAGES = 4
DAMAGE = (BadLine, ValueError, RecursionError)


class Listed(NamedTuple):
    """A session in a store. One of the numbers changes whenever it does."""

    id: str
    messages: int
    updated_ms: int


class Header(Struct, tag=True):
    """A snapshot's first row. `first_move` is the data of its first message of type MOVED."""

    id: str
    created_ms: int
    directory: str = ""
    title: str = ""
    version: str = ""
    agent: str = ""
    parent_id: str = ""
    fork_session_id: str = ""
    permission: str = ""
    first_move: bytes = b""


class Row(Struct, tag=True):
    """A message with its parts, all as stored. In the first generation it has no `kind`."""

    id: str
    data: bytes
    parts: list[bytes]
    kind: str = ""


pack = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(Header | Row).decode


class Times(Struct):
    """In milliseconds."""

    created: float | None = None
    start: float | None = None
    ran: float | None = None
    completed: float | None = None
    updated: float | None = None


class Cache(Struct):
    read: float | None = None
    write: float | None = None


class Tokens(Struct):
    input: float | None = None
    output: float | None = None
    reasoning: float | None = None
    total: float | None = None
    cache: Cache = field(default_factory=Cache)


class Metadata(Struct):
    """A plugin's tool may put anything under these names."""

    exit: object = None
    status: object = None
    signal: object = None
    timeout: object = None


class Error(Struct):
    type: str = ""
    message: str = ""
    name: str = ""
    data: dict[str, object] = {}


class State(Struct):
    status: str = ""
    input: object = None
    output: object = None
    content: object = None
    error: str | Error | None = None
    metadata: Metadata | None = None
    time: Times = field(default_factory=Times)


class Part(Struct):
    type: str = ""
    id: str = ""
    text: str = ""
    synthetic: bool = False
    ignored: bool = False
    name: str = ""
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: State = field(default_factory=State)
    tokens: Tokens | None = None
    time: Times = field(default_factory=Times)


class Model(Struct):
    id: str = ""
    provider_id: str = field(default="", name="providerID")


class Location(Struct):
    directory: str = ""


class Before(Struct):
    location: Location | None = None


class Message(Struct):
    """`summary` is true in a reply that compacts. Elsewhere it can be whole files, so it stays raw."""

    role: str = ""
    text: str = ""
    content: list[msgspec.Raw] = []
    time: Times = field(default_factory=Times)
    model: Model = field(default_factory=Model)
    model_id: str = field(default="", name="modelID")
    provider_id: str = field(default="", name="providerID")
    parent_id: str = field(default="", name="parentID")
    tokens: Tokens | None = None
    error: Error | None = None
    summary: msgspec.Raw = msgspec.Raw()
    status: str = ""
    outcome: str = ""
    location: Location | None = None
    previous: Before | str | None = None


def decode(data: bytes, shape: type[Shape]) -> Shape:
    """Raises one of DAMAGE."""
    try:
        return msgspec.json.decode(data, type=shape)
    except ValueError:
        return msgspec.json.decode(repaired(utf8.without_bom(data)), type=shape)
