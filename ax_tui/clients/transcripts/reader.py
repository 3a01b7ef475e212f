"""What the clients' readers have in common: resumable state, and a batch of findings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import msgspec

from ax_tui.clients.transcripts import content
from ax_tui.clients.transcripts.files import Transcript, open_transcript
from ax_tui.clients.transcripts.lines import BadLine, read_lines
from ax_tui.clients.transcripts.speakers import Speakers
from ax_tui.core.clients import CLIENTS
from ax_tui.core.events import Batch, Event, SessionFacts
from ax_tui.core.paths import Client

MAX_OPEN_CALLS = 256

Key = TypeVar("Key")
Value = TypeVar("Value")


class ReaderState(msgspec.Struct):
    """Saved beside a file's offset. It holds nothing that is not already redacted."""

    sessions: dict[str, SessionFacts] = {}
    open_calls: dict[str, Event] = {}
    last_at: float = 0.0
    cwd: str = ""
    speakers: Speakers = msgspec.field(default_factory=Speakers)


State = TypeVar("State", bound=ReaderState)


class Reader(ABC, Generic[State]):
    """Feed it a transcript's lines in order. Raising `VERSION` has old files read again."""

    VERSION: ClassVar[int]
    STATE: type[State]

    def __init__(self, transcript: Transcript, saved: bytes) -> None:
        self.transcript = transcript
        self.state = msgspec.json.decode(saved, type=self.STATE) if saved else self.STATE()
        self.batch = Batch()

    @abstractmethod
    def feed(self, line: bytes, offset: int) -> None:
        """Raises BadLine for a line that cannot be understood."""

    @staticmethod
    @abstractmethod
    def output_in(line: bytes, call_id: str) -> str | None:
        """The output of a call, if this line holds it."""

    @staticmethod
    def snapshot(path: str) -> Iterable[bytes] | None:
        """The rows of a transcript that changes in place, or None for lines that are only added to.

        All are fed again after each change, each with its index as its offset. Raises OSError.
        """
        return None

    @staticmethod
    def titles_file() -> Path | None:
        """Where the client keeps its sessions' titles, if not in their transcripts."""
        return None

    @staticmethod
    def read_titles() -> dict[str, str]:
        """Those in that file, by session. Raises OSError."""
        return {}

    def leave_out(self, is_excluded: Callable[[str], bool]) -> None:
        """Keep what was said in excluded folders out of titles and of the saved state."""
        state = self.state
        for event in self.batch.events.values():
            if event.kind != "call" and is_excluded(event.cwd):
                state.sessions[event.session].hides_title = True
        for session in state.sessions.values():
            session.title = "" if session.hides_title else session.title
        for call in state.open_calls.values():
            if is_excluded(call.cwd):
                call.text, call.arguments, call.output, call.shas = "", None, "", ""
        if state.speakers.opening and is_excluded(state.speakers.opening.cwd):
            state.speakers.opening = None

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
        self.state.speakers.follow(event)

    def judge_speaker(self, prompt: Event, as_sent: str) -> None:
        """For a prompt that came through an SDK or a headless run."""
        for earlier in self.state.speakers.judge(prompt, as_sent):
            self.emit(earlier)


@cache
def reader_of(client: Client) -> type[Reader[Any]]:
    reader: type[Reader[Any]] = CLIENTS[client].code("reader").READER
    return reader


def rows_of(client: Client, path: str, offset: int = 0) -> Iterator[tuple[int, bytes | None]]:
    """A transcript's rows from an offset on, each with its own. Raises OSError."""
    if (rows := reader_of(client).snapshot(path)) is not None:
        yield from islice(enumerate(rows), offset, None)
        return
    with open_transcript(path) as stream:
        for start, _, line in read_lines(stream, offset):
            yield start, line


def read_output(client: Client, path: str, offset: int, call_id: str) -> str | None:
    """A call's output, redacted and bounded, or None once the transcript no longer has it."""
    try:
        _, line = next(rows_of(client, path, offset), (0, None))
        output = reader_of(client).output_in(line, call_id) if line else None
    except (OSError, BadLine):
        return None
    return None if output is None else content.bounded(output, 6_000, 2_000)


def branch_of(recorded: object) -> str:
    """The HEAD file of a reftable repository names `.invalid`, whatever the branch."""
    return "HEAD" if recorded in (".invalid", "refs/heads/.invalid") else content.label(recorded)


def remember(recent: dict[Key, Value], key: Key, value: Value, limit: int = MAX_OPEN_CALLS) -> None:
    """Add to a dict that forgets its oldest entry, so that saved state stays small."""
    recent[key] = value
    if len(recent) > limit:
        del recent[next(iter(recent))]
