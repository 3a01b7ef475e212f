"""Read one Gemini CLI transcript, in which a message is written again each time that it changes.

Rewinds and patches change only what the model remembers. What happened stays.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

from ax_tui.clients.gemini import calls, projects, prompts
from ax_tui.clients.gemini.rows import Change, Row, Tokens, decode_row, rows_in_object
from ax_tui.clients.transcripts import content
from ax_tui.clients.transcripts.lines import BadLine, seconds
from ax_tui.clients.transcripts.reader import Reader, ReaderState, remember
from ax_tui.core.events import Event, Kind, SessionFacts, Usage, id_of, key_of

_CANCELLED = ("Request cancelled.", "User cancelled the request.")


class GeminiState(ReaderState):
    main: str = ""
    project_hash: str = ""
    # Of the latest prompt or reply: an interrupt is keyed on the turn that it stopped.
    turn: int = 0
    rejected_turn: int = 0
    settled: dict[int, bool] = {}
    # The ids of the latest reply and of a copy since, and the key of each later prompt by its id.
    reply: str = ""
    copied_reply: str = ""
    unanswered: dict[str, int] = {}


class GeminiReader(Reader[GeminiState]):
    VERSION = 1
    STATE = GeminiState
    _has_sought_folder = False

    @staticmethod
    def output_in(line: bytes, call_id: str) -> str | None:
        made = (each for each in decode_row(line).tool_calls or [] if each.id[:100] == call_id)
        return next(map(calls.output_of, made), None)

    @staticmethod
    def snapshot(path: str) -> Iterable[bytes] | None:
        return rows_in_object(Path(path).read_bytes()) if path.endswith(".json") else None

    def feed(self, line: bytes, offset: int) -> None:
        row = decode_row(line)
        if row.session_id:
            self._open(row)
        session = self.state.sessions.get(self.state.main)
        if session is None:
            if line.strip():
                raise BadLine
            return
        if not (session.cwd or self._has_sought_folder):
            self._has_sought_folder = True
            folder = projects.folder_of(Path(self.transcript.path), self.state.project_hash)
            session.cwd = content.label(folder, 1000)
        if change := row.update or row.patch:
            self._change(change, session)
        elif row.id:
            self._message(row, session, offset)

    def _open(self, header: Row) -> None:
        if self.state.main:
            return
        session = SessionFacts(content.label(header.session_id, 100), "gemini")
        session.title = content.label(header.summary, 200)
        session.opened_at = self.state.last_at = seconds(header.start_time, self.at)
        if header.kind == "subagent":
            session.role, session.interactive = "sub-agent", False
            session.parent = content.label(Path(self.transcript.path).parent.name, 100)
            if session.parent == "chats":  # It once had its parent's id, and lay beside it.
                session.parent = session.id
                session.id = id_of(session.id, header.start_time or "")
        self.state.main, self.state.project_hash = session.id, header.project_hash[:64]
        self.state.sessions[session.id] = session
        # Nothing says that a run was headless, so only a program's wording gives it away.
        self.state.speakers.is_attended = True

    def _change(self, change: Change, session: SessionFacts) -> None:
        session.title = content.label(change.summary, 200) or session.title
        if change.messages is not None:
            kept = {message.id for message in change.messages}
            self._drop_copies(lambda message: message not in kept)
        elif change.remove_ids:
            self._drop_copies(set(change.remove_ids).__contains__)

    def _drop_copies(self, is_removed: Callable[[str], bool]) -> None:
        """A compaction writes its summary and the turns that it keeps as new, then removes the old."""
        state = self.state
        if not (state.copied_reply and is_removed(state.reply)):
            return
        for message, key in state.unanswered.items():
            if not is_removed(message):
                self._retract(key)
        state.reply, state.copied_reply, state.unanswered = state.copied_reply, "", {}

    def _retract(self, key: int) -> None:
        self.batch.events.pop(key, None)
        self.batch.retracted.add(key)

    def _message(self, row: Row, session: SessionFacts, offset: int) -> None:
        state = self.state
        state.last_at = seconds(row.timestamp, state.last_at)
        own = key_of(row.id, row.timestamp or session.id)
        if row.type == "user":
            self._user(row, session, own)
        elif row.type == "gemini":
            # One with none of these is history that the client wrote again, or made up.
            if row.model or row.tokens or row.tool_calls or isinstance(row.content, str):
                self._reply(row, session, own, offset)
            else:
                state.copied_reply = row.id[:100]
        elif row.type == "error":
            self._say(session, own, "notice", content.prose(prompts.text_of(row.content)))
        elif row.content in _CANCELLED and state.turn != state.rejected_turn:
            self._say(session, state.turn, "interrupt", "")

    def _say(self, session: SessionFacts, turn: int, kind: Kind, text: str) -> Event:
        said = Event(key_of(str(turn), kind), session.id, self.at, kind, text)
        self.emit(said)
        return said

    def _user(self, row: Row, session: SessionFacts, own: int) -> None:
        state = self.state
        if prompts.is_a_summary(row):
            self._say(session, own, "notice", "The conversation was compacted.")
        elif words := content.prose(prompts.typed(row)):
            said = self._say(session, own, "brief" if session.role else "prompt", words)
            if not session.role:
                self.judge_speaker(said, words)
            remember(state.unanswered, row.id[:100], said.key)
            state.turn = own

    def _reply(self, row: Row, session: SessionFacts, own: int, offset: int) -> None:
        state = self.state
        state.turn, state.reply, state.copied_reply, state.unanswered = own, row.id[:100], "", {}
        if text := content.prose(prompts.text_of(row.content)):
            self._say(session, own, "reply", text)
        if row.tokens:
            self._usage(row.tokens, content.label(row.model, 100), session, own)
        self._calls(row, session, own, offset)

    def _usage(self, tokens: Tokens, model: str, session: SessionFacts, own: int) -> None:
        cached = tokens.cached or 0
        fresh = max(0, (tokens.input or 0) - cached) + (tokens.tool or 0)
        output = (tokens.output or 0) + (tokens.thoughts or 0)
        self.batch.usage[own] = Usage(own, session.id, model, fresh, output, cached, 0, self.at)

    def _calls(self, row: Row, session: SessionFacts, own: int, offset: int) -> None:
        state, is_interrupted = self.state, False
        if any(map(calls.is_rejected, row.tool_calls or [])):
            state.rejected_turn = own
            self._retract(key_of(str(own), "interrupt"))
        for number, made in enumerate(row.tool_calls or []):
            key = key_of(str(own), "call", made.id or str(number))
            if key in state.settled:
                continue
            call = Event(key, session.id, self.at, "call", outcome="pending", call_id=made.id[:100])
            calls.describe(call, made, session.cwd)
            if made.status in calls.ENDED:
                calls.settle(call, made)
                call.output_at = offset
                remember(state.settled, key, True)
            if call.outcome == "interrupted" and state.rejected_turn == own:
                call.outcome = "cancelled"
            is_interrupted |= call.outcome == "interrupted"
            self.emit(call)
        if is_interrupted:
            self._say(session, own, "interrupt", "")


READER = GeminiReader
