"""Read one OpenCode session, from either generation of its database or from its JSON files.

Keys come from the ids of messages and calls, which an upgrade keeps, so no copy counts twice.
"""

import contextlib
import os
import re
from collections.abc import Iterable

from ax_tui.clients.opencode import calls, stores, usage
from ax_tui.clients.opencode.rows import (
    DAMAGE,
    Before,
    Header,
    Message,
    Part,
    Row,
    decode,
    pack,
    unpack,
)
from ax_tui.clients.transcripts import content
from ax_tui.clients.transcripts.files import Transcript
from ax_tui.clients.transcripts.lines import BadLine
from ax_tui.clients.transcripts.reader import Reader, ReaderState
from ax_tui.core.events import Event, Kind, SessionFacts, key_of

_LATEST_MS = 32_503_680_000_000
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-\S+")
_OF_A_SUB_AGENT = re.compile(r" \(@(\S+) subagent\)\Z")
_BRIEF_OPENING = "You are a subagent spawned by another session.\n"
_RAN_BY_THE_PERSON = "The following tool was executed by the user"
# `opencode run` forbids this tool in the sessions that it starts, before 2.0.
_HEADLESS_RULE = "plan_enter"
_COMPACTED = "The conversation was compacted."


class OpenCodeReader(Reader[ReaderState]):
    VERSION = 1
    STATE = ReaderState

    def __init__(self, transcript: Transcript, saved: bytes) -> None:
        super().__init__(transcript, saved)
        self._session = SessionFacts("", "opencode")
        self._created_ms = self._offset = 0
        self._is_headless = self._has_stopped = self._is_the_persons_command = False

    @staticmethod
    def snapshot(path: str) -> Iterable[bytes]:
        return map(pack, stores.session_at(path))

    @staticmethod
    def output_in(line: bytes, call_id: str) -> str | None:
        with contextlib.suppress(*DAMAGE):
            if isinstance(row := unpack(line), Row):
                for part in _parts_of(row, decode(row.data, Message)):
                    if part and part.type == "tool" and calls.id_of(part) == call_id:
                        return calls.output_of(part)
        return None

    def feed(self, line: bytes, offset: int) -> None:
        row, self._offset = unpack(line), offset
        if isinstance(row, Header):
            self._open(row)
            return
        if not self._session.id:
            raise BadLine
        message = decode(row.data, Message)
        if message.location:
            self.state.cwd = content.label(message.location.directory, 1000)
        if 0 < (message.time.created or 0) < self._created_ms:
            return  # A fork's copy, which its original counts.
        self._advance(message.time.created)
        parts = _parts_of(row, message)
        self._message(row, message, [part for part in parts if part])
        if None in parts:
            raise BadLine

    def _open(self, header: Header) -> None:
        self._created_ms, title = header.created_ms, header.title
        self._advance(header.created_ms)
        self._session = session = SessionFacts(content.label(header.id, 100), "opencode")
        session.parent = content.label(header.parent_id, 100) or None
        if session.parent:
            named = _OF_A_SUB_AGENT.search(title)
            session.role = content.label(named[1] if named else header.agent, 100) or "sub-agent"
            title = _OF_A_SUB_AGENT.sub("", title)
        else:
            session.forked_from = content.label(header.fork_session_id, 100) or None
        self._is_headless = _HEADLESS_RULE in header.permission and not session.parent
        session.interactive = False if self._is_headless or session.parent else None
        session.title = "" if _UNTITLED.fullmatch(title) else content.label(title, 200)
        session.cwd = self.state.cwd = content.label(_first_folder(header), 1000)
        session.version, session.opened_at = content.label(header.version, 40), self.at
        self.state.sessions[session.id] = session

    def _advance(self, milliseconds: float | None) -> None:
        if milliseconds and 0 < milliseconds < _LATEST_MS:
            self.state.last_at = milliseconds / 1000

    def _message(self, row: Row, message: Message, parts: list[Part]) -> None:
        kind = row.kind or message.role
        if kind in ("user", "synthetic"):
            texts = [message.text, *(part.text for part in parts)]
            self._is_the_persons_command = _RAN_BY_THE_PERSON in texts
            if kind == "user":
                self._prompt(row, message, parts)
        elif kind == "assistant":
            self._assistant(row, message, parts)
        elif kind == "compaction":
            self._usage(row, message, [])
            if message.status == "completed":
                self._say(row.id, "notice", _COMPACTED)
        elif kind == "idle" and message.outcome == "interrupted":
            self._interrupt(row)

    def _prompt(self, row: Row, message: Message, parts: list[Part]) -> None:
        own = [p.text for p in parts if p.type == "text" and not (p.synthetic or p.ignored)]
        as_sent = message.text or "\n\n".join(own)
        if not (words := content.prose(content.own_words(as_sent.removeprefix(_BRIEF_OPENING)))):
            return
        self._has_stopped = False
        said = self._say(row.id, "brief" if self._session.parent else "prompt", words)
        if self._is_headless:
            self.judge_speaker(said, as_sent)

    def _assistant(self, row: Row, message: Message, parts: list[Part]) -> None:
        is_a_command, self._is_the_persons_command = self._is_the_persons_command, False
        is_a_summary = bytes(message.summary) == b"true"
        if is_a_command and not usage.is_spent(message.tokens):
            return
        self._has_stopped = False
        if not is_a_summary:
            self._turns(row, message, parts)
        self._advance(message.time.completed)
        self._usage(row, message, parts)
        error = message.error
        if error and (error.type == "aborted" or error.name == "MessageAbortedError"):
            self._interrupt(row)
        elif error and not is_a_summary:
            said = error.message or str(error.data.get("message") or error.name)
            self._say(row.id, "notice", content.label(f"API Error: {said}", 1000))
        elif is_a_summary and message.time.completed and not error:
            self._say(message.parent_id or row.id, "notice", _COMPACTED)

    def _turns(self, row: Row, message: Message, parts: list[Part]) -> None:
        """The text before each call is one reply, and so is that after the last."""
        texts: list[str] = []
        made: list[Event] = []
        for part in parts:
            if part.type == "text" and not (part.synthetic or part.ignored):
                texts.append(part.text)
            elif part.type == "tool":
                self._reply(f"{row.id} {len(made)}", texts)
                made.append(self._call(row, part, len(made)))
        self._advance(message.time.completed)
        self._reply(f"{row.id} {len(made)}", texts)
        stopped = [call for call in made if call.outcome == "interrupted"]
        if any(call.outcome == "rejected" for call in made):
            self._has_stopped = True
            for call in stopped:
                call.outcome = "cancelled"
        elif stopped:
            self._interrupt(row)

    def _reply(self, identity: str, texts: list[str]) -> None:
        if text := content.prose("\n".join(texts)):
            self._say(identity, "reply", text)
        texts.clear()

    def _call(self, row: Row, part: Part, position: int) -> Event:
        self._advance(part.state.time.start or part.time.created)
        # Some gateways give every call one id.
        key = key_of(row.id, "call", str(position))
        call = Event(key, self._session.id, self.at, "call", outcome="pending")
        call.call_id, call.cwd = calls.id_of(part), self._folder(calls.folder_of(part))
        calls.describe(call, part)
        calls.settle(call, part, self._is_headless)
        call.output_at = None if call.outcome == "pending" else self._offset
        self.emit(call)
        if call.outcome == "rejected" and (reason := calls.reason_for_rejection(part)):
            self._say(f"{row.id} {position}", "prompt", content.prose(reason))
        return call

    def _interrupt(self, row: Row) -> None:
        """One stop may show in a call, in its reply and in the row after that."""
        if not self._has_stopped:
            self._say(row.id, "interrupt", "")
        self._has_stopped = True

    def _say(self, identity: str, kind: Kind, text: str) -> Event:
        key = key_of(identity, kind)
        said = Event(key, self._session.id, self.at, kind, text, cwd=self._folder())
        self.emit(said)
        return said

    def _folder(self, workdir: str = "") -> str:
        here = self.state.cwd
        folder = os.path.normpath(os.path.join(here, workdir)) if workdir else here
        return "" if folder == self._session.cwd else folder

    def _usage(self, row: Row, message: Message, parts: list[Part]) -> None:
        session, provider = self._session, message.provider_id or message.model.provider_id
        session.provider = session.provider or content.label(provider, 100)
        for each in usage.usage_of(row.id, message, parts, session, self.at):
            self.batch.usage[each.key] = each


def _parts_of(row: Row, message: Message) -> list[Part | None]:
    """None for one that is damaged, which costs only itself."""
    found: list[Part | None] = []
    for data in row.parts or map(bytes, message.content):
        try:
            found.append(decode(data, Part))
        except DAMAGE:
            found.append(None)
    return found


def _first_folder(header: Header) -> str:
    """A session that is moved is stored with the folder that it went to."""
    with contextlib.suppress(*DAMAGE):
        before = decode(header.first_move, Message).previous if header.first_move else None
        if isinstance(before, Before) and before.location:
            return before.location.directory
    return header.directory


READER = OpenCodeReader
