"""Read one Copilot CLI transcript: its own session, and the sub-agents that share the file."""

import re
from collections.abc import Callable

import msgspec

from ax_tui.clients.copilot import calls, usage
from ax_tui.clients.copilot.hook import HEADLESS
from ax_tui.clients.copilot.rows import WANTED, Context, Data, Row, ToolRequest, decode_row
from ax_tui.clients.copilot.shell_results import running_shell
from ax_tui.clients.transcripts import content
from ax_tui.clients.transcripts.files import UUID
from ax_tui.clients.transcripts.lines import seconds
from ax_tui.clients.transcripts.reader import Reader, ReaderState, branch_of, remember
from ax_tui.core.events import Event, Kind, Outcome, SessionFacts, Usage, id_of, key_of

_TRUSTED = re.compile(r"Folder (.+) has been added to trusted folders")
_ORIGIN = re.compile(rf"Forked from .*?({UUID.pattern})")


class CopilotState(ReaderState):
    main: str = ""
    branch: str = ""
    model: str = ""
    meter: usage.Meter = msgspec.field(default_factory=usage.Meter)
    # The open call of each command that went on running, by its shell and by each poll of it.
    shells: dict[str, str] = {}
    polls: dict[str, str] = {}
    # The calls that wait for the person's leave.
    asked: dict[str, bool] = {}
    just_rejected: bool = False
    # The key of what a hook said to keep the agent going, which comes back as the user's message.
    said_by_a_hook: int = 0
    # Whether anybody is there is said only after the prompt.
    is_headless: bool = False
    unjudged: Event | None = None


class CopilotReader(Reader[CopilotState]):
    VERSION = 1
    STATE = CopilotState

    @staticmethod
    def output_in(line: bytes, call_id: str) -> str | None:
        row = decode_row(line)
        is_its_result = row and row.data.tool_call_id == call_id
        return calls.output_of(row.data) if row and is_its_result else None

    def leave_out(self, is_excluded: Callable[[str], bool]) -> None:
        super().leave_out(is_excluded)
        if self.state.unjudged and is_excluded(self.state.unjudged.cwd):
            self.state.unjudged = None

    def feed(self, line: bytes, offset: int) -> None:
        row = decode_row(line)
        if row is None or row.type not in WANTED:
            return
        state = self.state
        state.last_at = seconds(row.timestamp, state.last_at)
        main = state.sessions.get(state.main) or self._open_main(row.data)
        row.id = row.id or f"{main.id}:{offset}"
        if (session := self._session_of(row, main)) is None:
            return
        if session is main:
            self._follow_main(row, main)
        self._take_turn(row, session, offset)

    def _open_main(self, data: Data) -> SessionFacts:
        name = self.transcript.name
        own = content.label(name if UUID.fullmatch(name) else data.session_id or name, 100)
        main = SessionFacts(own, "copilot", version=content.label(data.copilot_version, 40))
        main.opened_at = seconds(data.start_time, self.at)
        self.state.main, self.state.sessions[own] = own, main
        return main

    def _session_of(self, row: Row, main: SessionFacts) -> SessionFacts | None:
        """None for a sub-agent that a fork copied. Older versions name one only by its call."""
        is_start = row.type == "subagent.started"
        call_id = row.data.tool_call_id if is_start else row.data.parent_tool_call_id
        own = content.label(row.agent_id, 100) or (call_id and id_of(main.id, call_id))
        if not own or own == main.id:
            return main
        if self.at < main.opened_at:
            return None
        if own not in self.state.sessions:
            call = self.state.open_calls.get(call_id or "")
            self.state.sessions[own] = SessionFacts(
                own,
                "copilot",
                parent=call.session if call else main.id,
                role=content.label(row.data.agent_name, 100) or "sub-agent",
                title=content.label(row.data.agent_description, 200),
                cwd=self.state.cwd,
                branch=self.state.branch,
                remote=main.remote,
                interactive=False,
                opened_at=self.at,
            )
        return self.state.sessions[own]

    def _follow_main(self, row: Row, main: SessionFacts) -> None:
        """Where the session is, whom it talks to, and what it is a copy of."""
        state, data = self.state, row.data
        named = data.new_model or data.selected_model or data.model
        state.model = content.label(named, 100) or state.model
        if data.context:
            self._move(main, data.context)
        elif row.type == "session.context_changed":
            self._move(main, Context(data.cwd, data.branch))
        elif data.info_type == "folder_trust" and not main.cwd:
            trusted = _TRUSTED.match(data.message or "")
            self._move(main, Context(trusted[1] if trusted else None))
        elif data.info_type == "fork" and (origin := _ORIGIN.match(data.message or "")):
            main.forked_from = origin[1]
        elif row.type == "system.message":
            state.is_headless = HEADLESS in (data.content or "")[:1000]
            main.interactive = main.interactive or not state.is_headless
        elif row.type in ("assistant.message", "session.shutdown") and state.unjudged:
            prompt, state.unjudged = state.unjudged, None
            if state.is_headless:
                self.judge_speaker(prompt, prompt.text)
                self.emit(prompt)

    def _move(self, main: SessionFacts, context: Context) -> None:
        state = self.state
        state.cwd = content.label(context.cwd, 1000) or state.cwd
        state.branch = branch_of(context.branch)
        if not main.cwd:
            main.cwd, main.branch = state.cwd, state.branch
            if context.repository and context.repository_host:
                address = f"https://{context.repository_host}/{context.repository}"
                main.remote = content.label(address)

    def _take_turn(self, row: Row, session: SessionFacts, offset: int) -> None:
        data, meter = row.data, self.state.meter
        match row.type:
            case "user.message":
                self._user(row, session)
            case "assistant.message":
                self._assistant(row, session)
            case "tool.execution_complete":
                self._result(row, session, offset)
            case "hook.end" if data.hook_type == "agentStop" and isinstance(data.output, dict):
                self.state.said_by_a_hook = key_of(str(data.output.get("reason")).strip())
            case "permission.requested" if data.permission_request:
                remember(self.state.asked, data.permission_request.tool_call_id or "", True)
            case "permission.completed":
                self._permission(row, session)
            case "system.notification":
                self._notification(data)
            case "abort":
                self._abort(row, session)
            case "session.error" if data.message:
                self._say(row, session, "notice", content.prose(data.message))
            case "session.compaction_complete" if data.success:
                self._say(row, session, "notice", "The conversation was compacted.")
            case "session.usage_record" if data.usage:
                meter.record(self._usage(row, session, data.usage.model), data.usage)
            case "session.shutdown":
                shared = meter.share_out(data.model_metrics or {}, key_of(str(row.id)), session.id)
                self.batch.usage |= {each.key: each for each in shared}

    def _user(self, row: Row, session: SessionFacts) -> None:
        data = row.data
        if key_of((data.content or "").strip()) == self.state.said_by_a_hook:
            return
        is_injected = data.is_autopilot_continuation or data.source not in (None, "", "user")
        words = content.prose(content.own_words(data.content or ""))
        if words and session.parent and not (data.source or "").startswith("skill-"):
            self._say(row, session, "brief", words)
        elif words and not is_injected:
            self.state.unjudged = self._say(row, session, "prompt", words)
            self.state.just_rejected = False

    def _assistant(self, row: Row, session: SessionFacts) -> None:
        data, state = row.data, self.state
        state.just_rejected = False
        if text := content.prose(data.content or ""):
            self._say(row, session, "reply", text)
        for request in data.tool_requests or ():
            self._call(row, session, request)
        if not state.meter.has_records:
            reply = self._usage(row, session, data.model)
            reply.output = usage.whole(data.output_tokens)
            state.meter.wait(reply)

    def _call(self, row: Row, session: SessionFacts, request: ToolRequest) -> None:
        state, own = self.state, request.tool_call_id
        if (command := state.shells.get(calls.polled_shell(request) or "")) in state.open_calls:
            remember(state.polls, own, command)
            return
        call = Event(key_of(str(row.id), own), session.id, self.at, "call", outcome="pending")
        call.call_id, call.cwd, call.branch = own[:100], self._folder(session), state.branch
        calls.describe(call, request)
        remember(state.open_calls, own, call)
        self.emit(call)

    def _result(self, row: Row, session: SessionFacts, offset: int) -> None:
        state, data, own = self.state, row.data, row.data.tool_call_id or ""
        identity = state.polls.pop(own, own)
        call = state.open_calls.get(identity)
        if call is None or (identity != own and data.success is False):
            return  # A poll that fails says nothing about its command.
        calls.settle(call, data)
        call.output_at, call.call_id = offset, own[:100]
        self.emit(call)
        is_running = call.tool == "shell" and call.exit_code is None
        if is_running and (shell := running_shell(calls.output_of(data))):
            remember(state.shells, shell, identity)
        elif not (is_running and identity != own):
            del state.open_calls[identity]
        if call.outcome == "rejected":
            self._rejected(row, session, calls.reason_for_rejection(data))

    def _notification(self, data: Data) -> None:
        """A command in the background has ended. It stays open, as its output may yet be read."""
        end, state = data.kind, self.state
        call = end and state.open_calls.get(state.shells.get(end.shell_id or "", ""))
        if end and call and end.exit_code is not None:
            content.settle(call, "failed" if end.exit_code else "ok", "", end.exit_code)
            self.emit(call)

    def _permission(self, row: Row, session: SessionFacts) -> None:
        """Esc at the question leaves the call with no result."""
        answer = row.data.result
        self.state.asked.pop(row.data.tool_call_id or "", None)
        if not answer or answer.kind not in ("cancelled", "denied-interactively-by-user"):
            return
        if call := self.state.open_calls.pop(row.data.tool_call_id or "", None):
            call.outcome = "rejected"
            self.emit(call)
            self._rejected(row, session, answer.feedback or "")

    def _rejected(self, row: Row, session: SessionFacts, reason: str) -> None:
        self.state.just_rejected = True
        if words := content.prose(reason):
            self._say(row, session, "prompt", words)

    def _abort(self, row: Row, session: SessionFacts) -> None:
        """It may be written before the answer to the question that Esc closed."""
        state = self.state
        asked, state.asked = state.asked, {}
        state.just_rejected |= not asked.keys().isdisjoint(state.open_calls)
        by_a_person = not state.just_rejected and "limit" not in (row.data.reason or "")
        for identity, call in list(state.open_calls.items()):
            if call.outcome == "pending" and session.id in (call.session, state.main):
                stopped: Outcome = "interrupted" if by_a_person else "cancelled"
                call.outcome = "rejected" if identity in asked else stopped
                self.emit(state.open_calls.pop(identity))
        if by_a_person and not session.parent:
            self._say(row, session, "interrupt", "")

    def _usage(self, row: Row, session: SessionFacts, model: str | None) -> Usage:
        model = content.label(model, 100) or self.state.model
        reply = Usage(key_of(str(row.id)), session.id, model, 0, 0, 0, 0, self.at)
        self.batch.usage[reply.key] = reply
        return reply

    def _say(self, row: Row, session: SessionFacts, kind: Kind, text: str) -> Event:
        key = key_of(str(row.id), kind)
        said = Event(key, session.id, self.at, kind, text, cwd=self._folder(session))
        self.emit(said)
        return said

    def _folder(self, session: SessionFacts) -> str:
        return "" if self.state.cwd == session.cwd else self.state.cwd


READER = CopilotReader
