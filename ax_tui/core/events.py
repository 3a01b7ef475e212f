"""What the readers make of a transcript, in words that are the same for every client."""

from hashlib import blake2b
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from ax_tui.core.paths import Client

# A prompt is what a session was asked, as a rule by a person. A brief is a task that a model wrote.
Kind = Literal["prompt", "brief", "reply", "call", "interrupt", "notice"]
Tool = Literal["", "shell", "edit", "read", "search", "web", "skill", "agent", "mcp", "other"]
# A person rejects a call, a rule or a hook denies it, and a failed sibling cancels it.
Outcome = Literal["", "pending", "ok", "failed", "rejected", "denied", "interrupted", "cancelled"]
# What a call puts to the person: a question to answer, or a plan to approve.
Asks = Literal["", "question", "plan"]
# The `name` of a prompt that a program sent, and of words that one client replayed from another.
SCRIPTED, IMPORTED = "scripted", "imported"


def key_of(*identity: str) -> int:
    """A 64-bit key for the client's own id of a row, equal in every copy of that row."""
    digest = blake2b("\0".join(identity).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def id_of(*identity: str) -> str:
    """Sixteen hex digits, for an id that ax mints."""
    return f"{key_of(*identity) % (1 << 64):016x}"


class Event(Struct, gc=False):
    """One turn of a session. All of its text is already redacted and bounded.

    For a call, `text` is the command line or whatever else the call is about, `output` is kept
    only when it shows an error, and `output_at` is the offset of the result in the transcript.
    `cwd` is empty where it is the session's.
    `shas` are the lines in which a call that may have made a commit printed one's id.
    `name` and `arguments` are in the client's own words, to be shown and compared. What they mean
    is in `tool`, `asks`, `is_escalated` (run outside the sandbox) and `in_background`.
    """

    key: int
    session: str
    at: float
    kind: Kind
    text: str = ""
    tool: Tool = ""
    name: str = ""
    arguments: dict[str, Any] | None = None
    cwd: str = ""
    branch: str = ""
    outcome: Outcome = ""
    exit_code: int | None = None
    output: str = ""
    output_size: int = 0
    output_at: int | None = None
    call_id: str = ""
    shas: str = ""
    asks: Asks = ""
    is_escalated: bool = False
    in_background: bool = False

    @property
    def is_typed(self) -> bool:
        """A person's own words."""
        return self.kind == "prompt" and self.name != SCRIPTED

    @property
    def paths(self) -> list[str]:
        return self.text.splitlines() if self.tool in ("edit", "read") else []


class Usage(Struct, gc=False):
    """The tokens of one model reply. `input` leaves out cached input.

    `at` is when it was complete. `cache_write_1h` is the part of `cache_write` kept for an hour.
    `former` is the key under which an earlier reader stored them, if that was another.
    """

    key: int
    session: str
    model: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    at: float
    cache_write_1h: int = 0
    former: int = 0


class SessionFacts(Struct):
    """What a transcript says about a session as a whole."""

    id: str
    client: Client
    parent: str | None = None
    forked_from: str | None = None
    role: str = ""
    title: str = ""
    cwd: str = ""
    branch: str = ""
    remote: str = ""
    provider: str = ""
    interactive: bool | None = None
    opened_at: float = 0.0
    hides_title: bool = False
    version: str = ""


class Batch:
    """What a reader has found since it was last asked. A later event replaces one of its key."""

    def __init__(self) -> None:
        self.sessions: dict[str, SessionFacts] = {}
        self.events: dict[int, Event] = {}
        self.usage: dict[int, Usage] = {}
        self.retracted: set[int] = set()

    def __getstate__(self) -> tuple[Any, ...]:
        """As tuples, which pickle several times faster than records do."""
        events, usage = (list(map(astuple, own.values())) for own in (self.events, self.usage))
        return self.sessions, events, usage, self.retracted

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.sessions, events, usage, self.retracted = state
        self.events = {row[0]: Event(*row) for row in events}
        self.usage = {row[0]: Usage(*row) for row in usage}
