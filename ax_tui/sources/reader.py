"""What the clients' readers have in common: resumable state, and a batch of findings."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

import msgspec

from ax_tui.core.events import Batch, Event, SessionFacts
from ax_tui.sources.files import Transcript

MAX_OPEN_CALLS = 256

Key = TypeVar("Key")
Value = TypeVar("Value")


class ReaderState(msgspec.Struct):
    """Saved beside a file's offset. It holds nothing that is not already redacted."""

    sessions: dict[str, SessionFacts] = {}
    open_calls: dict[str, Event] = {}
    last_at: float = 0.0


State = TypeVar("State", bound=ReaderState)


class Reader(ABC, Generic[State]):
    """Feed it a transcript's lines in order. Raising `VERSION` has old files read again."""

    VERSION: ClassVar[int]

    def __init__(self, transcript: Transcript, state_type: type[State], saved: bytes) -> None:
        self.transcript = transcript
        self.state = msgspec.json.decode(saved, type=state_type) if saved else state_type()
        self.batch = Batch()

    @abstractmethod
    def feed(self, line: bytes, offset: int) -> None:
        """Raises BadLine for a line that cannot be understood."""

    @staticmethod
    @abstractmethod
    def output_in(line: bytes, call_id: str) -> str | None:
        """The output of a call, if this line holds it."""

    def take(self) -> tuple[Batch, bytes]:
        """What was found since the last call, and the state from which to go on."""
        batch, self.batch = self.batch, Batch()
        batch.sessions = dict(self.state.sessions)
        return batch, msgspec.json.encode(self.state)

    @property
    def at(self) -> float:
        """The time of the latest row that had one, or else of the file."""
        return self.state.last_at or self.transcript.modified_ns / 1e9

    def emit(self, event: Event) -> None:
        self.batch.events[event.key] = event


def remember(recent: dict[Key, Value], key: Key, value: Value, limit: int = MAX_OPEN_CALLS) -> None:
    """Add to a dict that forgets its oldest entry, so that saved state stays small."""
    recent[key] = value
    if len(recent) > limit:
        del recent[next(iter(recent))]
