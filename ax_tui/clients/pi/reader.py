"""Read one Pi session, with every branch that a rewind left in it."""

import re
from pathlib import PureWindowsPath

from ax_tui.clients.pi import calls
from ax_tui.clients.pi.rows import WANTED, Block, Message, Row, TokenCounts, decode_row
from ax_tui.clients.transcripts import content
from ax_tui.clients.transcripts.lines import BadLine, seconds
from ax_tui.clients.transcripts.reader import Reader, ReaderState, remember
from ax_tui.core.events import Event, Kind, SessionFacts, Usage, key_of

LATEST_FORMAT = 3
_SKILL = re.compile(r'\A<skill name="([^"\n]+)" location="[^"\n]*">\n.*?\n</skill>\s*', re.DOTALL)
_ATTACHED = re.compile(r'<file name="[^"\n]*">.*?</file>\n', re.DOTALL)
_FILE_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d-]+Z_(.+)")


class PiState(ReaderState):
    main: str = ""
    model: str = ""
    # Whether this version records how long things took, as it then does for every call that ran.
    is_timed: bool = False
    just_stopped: bool = False


class PiReader(Reader[PiState]):
    VERSION = 1
    STATE = PiState
    # What the current row has in common with its copies. That is not its id: version 1 has none,
    # and gains random ones when Pi opens the file again.
    _identity = ""

    @staticmethod
    def output_in(line: bytes, call_id: str) -> str | None:
        row = decode_row(line)
        if not (row and row.message):
            return None
        if row.message.tool_call_id[:100] == call_id:
            return row.message.text()
        return next((each.error for each in row.message.nested() if each.id[:100] == call_id), None)

    def feed(self, line: bytes, offset: int) -> None:
        row, state = decode_row(line), self.state
        if row is None:
            return
        if row.type not in WANTED:
            if not state.main:
                raise BadLine
            return
        state.last_at = seconds(row.timestamp, state.last_at)
        if not state.main:
            self._open(row if row.type == "session" else Row())
        message = row.message or Message()
        when = row.timestamp or f"{state.main}:{offset}"
        self._identity = f"{when}:{row.type}:{message.timestamp}:{message.response_id}"
        if message.role == "user":
            self._prompt(message.text())
        elif message.role == "assistant":
            self._reply(message)
        elif message.role == "toolResult":
            self._result(message, offset)
        elif row.type == "compaction":
            self._say("notice", "The conversation was compacted.")
        elif row.type == "session_info":
            state.sessions[state.main].title = content.label(row.name, 200)
        if counts := message.usage or row.usage:
            self._usage(counts, content.label(row.model, 100) or state.model)

    def _open(self, header: Row) -> None:
        if isinstance(header.version, int) and header.version > LATEST_FORMAT:
            raise OSError(0, f"it is in version {header.version} of Pi's format; update ax")
        state, name = self.state, self.transcript.name
        state.main = content.label(header.id, 100) or _id_in(name) or content.label(name, 100)
        session = SessionFacts(state.main, "pi", opened_at=self.at)
        session.cwd = state.cwd = content.label(header.cwd, 1000)
        source = header.parent_session or header.branched_from
        if isinstance(source, str):
            session.forked_from = _id_in(PureWindowsPath(source).stem) or None
        state.sessions[state.main] = session
        # Pi does not record that a run was headless, so only a template gives a program away.
        state.speakers.is_attended = True

    def _prompt(self, as_sent: str) -> None:
        self.state.just_stopped = False
        while attached := _ATTACHED.match(as_sent):
            as_sent = as_sent[attached.end() :]
        if words := content.prose(content.own_words(_SKILL.sub(r"/\1 ", as_sent))):
            self.judge_speaker(self._say("prompt", words), words)

    def _reply(self, message: Message) -> None:
        state, ending = self.state, message.stop_reason
        state.model = content.label(message.model, 100) or state.model
        state.is_timed = message.duration_ms is not None
        if text := content.prose(message.text()):
            self._say("reply", text)
        for position, block in enumerate(message.blocks()):
            if block.type == "toolCall":
                call = self._call(block, position)
                if ending in ("aborted", "error"):  # Pi runs no call of such a reply.
                    call.outcome = "cancelled"
                else:
                    remember(state.open_calls, block.id, call)
                self.emit(call)
        if ending == "aborted":
            self._stop()
        elif ending == "error" and not state.just_stopped:
            self._say("notice", content.prose(f"API error: {message.error_message or 'unknown'}"))
        state.just_stopped = False

    def _call(self, block: Block, position: int) -> Event:
        key = key_of(self._identity, str(position), block.id)
        call = Event(key, self.state.main, self.at, "call", outcome="pending")
        call.call_id = block.id[:100]
        calls.describe(call, block)
        return call

    def _result(self, message: Message, offset: int) -> None:
        for position, nested in enumerate(message.nested()):
            inner = self._call(nested, position)
            calls.settle_nested(inner, nested)
            inner.output_at = offset if nested.error else None
            self.emit(inner)
        if (call := self.state.open_calls.pop(message.tool_call_id, None)) is None:
            return
        never_ran = self.state.is_timed and message.duration_ms is None
        calls.settle(call, message.text(), bool(message.is_error), never_ran)
        call.output_at = offset
        self.emit(call)
        if call.outcome == "interrupted":
            self._stop()

    def _stop(self) -> None:
        """One press of Esc ends each running call, and then the reply."""
        if not self.state.just_stopped:
            self._say("interrupt", "")
        self.state.just_stopped = True

    def _say(self, kind: Kind, text: str) -> Event:
        said = Event(key_of(self._identity, kind, text), self.state.main, self.at, kind, text)
        self.emit(said)
        return said

    def _usage(self, counts: TokenCounts, model: str) -> None:
        fresh, output = counts.input or 0, counts.output or 0
        read, written = counts.cache_read or 0, counts.cache_write or 0
        if fresh or output or read or written:
            key = key_of(self._identity, f"{fresh}:{output}:{read}:{written}")
            for_an_hour = min(counts.cache_write_1h or 0, written)
            self.batch.usage[key] = Usage(
                key, self.state.main, model, fresh, output, read, written, self.at, for_an_hour
            )


def _id_in(file_name: str) -> str:
    named = _FILE_NAME.fullmatch(file_name)
    return content.label(named[1], 100) if named else ""


READER = PiReader
