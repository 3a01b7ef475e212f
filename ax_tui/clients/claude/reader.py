"""Read one Claude Code transcript: its own session, and any sub-agents that it holds."""

import json
from collections.abc import Callable
from pathlib import Path

from ax_tui.clients.claude import calls, prompts, usage
from ax_tui.clients.claude.rows import Block, Message, Row, decode_progress, decode_row
from ax_tui.clients.transcripts import content
from ax_tui.clients.transcripts.files import UUID, Transcript
from ax_tui.clients.transcripts.lines import seconds, texts_of, value_of
from ax_tui.clients.transcripts.reader import Reader, ReaderState, branch_of, remember
from ax_tui.core import utf8
from ax_tui.core.events import Event, Kind, SessionFacts, key_of


class ClaudeState(ReaderState):
    main: str = ""
    opened_at: float = 0.0
    title: str = ""
    named_by_person: bool = False
    # Inline sub-agents have no id, so each recent row's uuid maps to its chain's first uuid.
    chains: dict[str, str] = {}
    # Text typed mid-turn: still queued, and recently handed to the model.
    queued: list[str] = []
    steered: dict[int, int] = {}
    is_relayed: bool = False
    replies: dict[str, usage.Reply] = {}
    just_stopped: bool = False


class ClaudeReader(Reader[ClaudeState]):
    VERSION = 4
    STATE = ClaudeState

    def __init__(self, transcript: Transcript, saved: bytes) -> None:
        super().__init__(transcript, saved)
        self._offset = 0
        self._has_own_file: dict[str, bool] = {}

    @staticmethod
    def output_in(line: bytes, call_id: str) -> str | None:
        row = decode_row(line)
        if row and row.type == "progress" and row.data:
            progress = decode_progress(bytes(row.data))
            row = progress.message if progress else None
        blocks = row.message.blocks() if row and row.message else []
        return next((calls.output_of(b) for b in blocks if b.tool_use_id == call_id), None)

    def leave_out(self, is_excluded: Callable[[str], bool]) -> None:
        super().leave_out(is_excluded)
        state = self.state
        if state.main and state.sessions[state.main].hides_title:
            state.title = ""
        if is_excluded(state.cwd):
            state.queued = [""] * len(state.queued)

    def feed(self, line: bytes, offset: int) -> None:
        row = decode_row(line)
        if row is None:
            return
        state, kind, self._offset = self.state, row.type, offset
        if row.cwd and row.cwd != state.cwd:
            state.cwd = content.label(row.cwd, 1000)
        if kind == "progress":
            if b'"agent_progress"' in line:
                self._progress(row)
            return
        if row.timestamp:
            state.last_at = seconds(row.timestamp, state.last_at)
            state.opened_at = state.opened_at or state.last_at
        if kind in ("user", "assistant"):
            if row.message:
                self._message(row, row.message, self._session_of(row))
        elif kind == "queue-operation":
            self._queue(row)
        elif kind == "attachment":
            self._attachment(row)
        elif kind == "system" and row.subtype == "compact_boundary":
            self._say(row, self._session_of(row), "notice", "The conversation was compacted.")
        elif kind == "custom-title":
            self._name(row.custom_title, by_person=True)
        elif kind == "ai-title" and not state.named_by_person:
            self._name(row.ai_title, by_person=False)

    def _name(self, title: object, by_person: bool) -> None:
        self.state.title, self.state.named_by_person = content.label(title, 200), by_person
        if main := self.state.sessions.get(self.state.main):
            main.title = self.state.title

    def _session_of(self, row: Row) -> SessionFacts:
        state = self.state
        session = state.sessions.get(state.main) or self._open_main(row)
        if session.parent is None:
            if row.is_sidechain:
                return self._inline_agent(row, session)
            copied = row.forked_from.get("sessionId") if isinstance(row.forked_from, dict) else None
            origin = copied or row.request_session_id or row.session_id
            if origin and origin != session.id:
                session.forked_from = content.label(origin, 100)
        if not session.cwd and row.cwd:
            session.cwd, session.branch = content.label(row.cwd, 1000), branch_of(row.git_branch)
        session.version = session.version or content.label(row.version, 40)
        if session.interactive is None and row.entrypoint:
            session.interactive = row.entrypoint == "cli" and session.parent is None
        return session

    def _open_main(self, row: Row) -> SessionFacts:
        name, stated = self.transcript.name, content.label(row.session_id, 100)
        if name.startswith("agent-"):
            meta = self._agent_meta()
            session = SessionFacts(content.label(name.removeprefix("agent-"), 100), "claude")
            session.parent = content.label(meta.get("parentAgentId"), 100) or stated or None
            session.role = content.label(meta.get("agentType"), 100) or "sub-agent"
            session.title = content.label(meta.get("description"), 200)
        else:
            own = name if UUID.fullmatch(name) else stated or content.label(name, 100)
            session = SessionFacts(own, "claude", title=self.state.title)
        session.opened_at = self.state.opened_at or self.at
        self.state.main = session.id
        self.state.sessions[session.id] = session
        return session

    def _agent_meta(self) -> dict[str, object]:
        try:
            file = Path(self.transcript.path).with_suffix(".meta.json")
            meta = json.loads(utf8.mended(file.read_bytes()))
        except (OSError, ValueError):  # Older versions write none.
            return {}
        return meta if isinstance(meta, dict) else {}

    def _agent(self, agent_id: str, parent: SessionFacts) -> SessionFacts:
        agent_id = content.label(agent_id, 100)
        if agent_id not in self.state.sessions:
            self.state.sessions[agent_id] = SessionFacts(
                agent_id,
                "claude",
                parent=parent.id,
                role="sub-agent",
                cwd=parent.cwd,
                branch=parent.branch,
                interactive=False,
                opened_at=self.at,
            )
        return self.state.sessions[agent_id]

    def _inline_agent(self, row: Row, parent: SessionFacts) -> SessionFacts:
        chains, own = self.state.chains, row.uuid or str(self._offset)
        agent_id = row.agent_id or chains.get(row.parent_uuid or "") or own
        remember(chains, own, agent_id)
        return self._agent(agent_id, parent)

    def _progress(self, row: Row) -> None:
        """A parent repeats its sub-agent's calls, which matters only if their file is gone."""
        progress = decode_progress(bytes(row.data)) if row.data else None
        if not (progress and progress.agent_id and progress.message and progress.message.message):
            return
        agent_id, nested = progress.agent_id, progress.message
        if agent_id not in self._has_own_file:
            folder = Path(self.transcript.path).with_suffix("") / "subagents"
            self._has_own_file[agent_id] = folder.is_dir() and any(
                path.name == f"agent-{agent_id}.jsonl" for path in folder.iterdir()
            )
        if not self._has_own_file[agent_id]:
            self.state.last_at = seconds(nested.timestamp, self.state.last_at)
            nested.cwd, nested.git_branch = row.cwd, row.git_branch
            agent = self._agent(agent_id, self._session_of(row))
            self._message(nested, progress.message.message, agent)

    def _message(self, row: Row, message: Message, session: SessionFacts) -> None:
        texts, has_a_result = [], False
        for block in message.blocks():
            if block.type == "text" and block.text:
                texts.append(block.text)
            elif block.type == "tool_use":
                self._flush_reply(row, session, texts)
                self._call(row, session, block)
            elif block.type == "tool_result":
                self._result(row, session, block)
                has_a_result = True
        if row.type == "assistant":
            self._flush_reply(row, session, texts)
            self._usage(row, message, session)
            self.state.steered.clear()
            self.state.just_stopped = False
            return
        if reply := self.state.replies.get(session.id):
            reply.has_a_result |= has_a_result or bool(row.is_meta)
            reply.has_a_prompt |= not (has_a_result or row.is_meta)
        if texts and (found := prompts.classify(row, texts)):
            self.state.is_relayed = prompts.is_relayed(row)
            self._user(row, session, *found, as_sent="\n".join(texts))

    def _flush_reply(self, row: Row, session: SessionFacts, texts: list[str]) -> None:
        if text := content.prose("\n".join(texts)) if texts else "":
            self._say(row, session, "notice" if row.is_api_error_message else "reply", text)
        texts.clear()

    def _user(self, row: Row, session: SessionFacts, kind: Kind, words: str, as_sent: str) -> None:
        if kind == "interrupt" and self.state.just_stopped:
            return  # The marker belongs to the rejection or the stopped call just before it.
        words = content.prose(words)
        if kind == "prompt" and session.role:
            kind = "brief"
        # The transcript's own row of a mid-turn prompt has an id that its copies share.
        if (early := self.state.steered.pop(key_of(words), None)) is not None:
            self.batch.events.pop(early, None)
            self.batch.retracted.add(early)
        said = self._say(row, session, kind, words)
        if kind == "prompt" and self.state.is_relayed:
            self.judge_speaker(said, as_sent)

    def _say(self, row: Row, session: SessionFacts, kind: Kind, text: str) -> Event:
        if kind == "brief" and session.role:
            key = key_of(session.id, text)  # The same in a progress row and in the agent's file.
        else:
            key = key_of(row.uuid or f"{session.id}:{self.at}:{text}", kind)
        said = Event(key, session.id, self.at, kind, text, cwd=self._folder(session))
        self.emit(said)
        return said

    def _folder(self, session: SessionFacts) -> str:
        return "" if self.state.cwd == session.cwd else self.state.cwd

    def _call(self, row: Row, session: SessionFacts, block: Block) -> None:
        # Some gateways number their calls from zero in every session.
        identity = block.id if len(block.id) > 15 else f"{row.uuid or self._offset}:{block.id}"
        call = Event(key_of(identity), session.id, self.at, "call", outcome="pending")
        call.call_id = block.id[:100]
        call.cwd = self._folder(session)
        branch = row.git_branch
        call.branch = session.branch if branch == session.branch else branch_of(branch)
        calls.describe(call, block)
        remember(self.state.open_calls, block.id, call)
        self.emit(call)

    def _result(self, row: Row, session: SessionFacts, block: Block) -> None:
        call = self.state.open_calls.pop(block.tool_use_id, None)
        if call is None:
            return
        calls.settle(call, block, row)
        call.output_at = self._offset
        self.emit(call)
        if call.outcome == "interrupted" and not self.state.just_stopped:
            self._say(row, session, "interrupt", "")
        elif call.outcome == "rejected":
            reason = prompts.reason_for_rejection(calls.output_of(block))
            call.output = ""
            if reason:
                self._say(row, session, "prompt", content.prose(reason))
        self.state.just_stopped |= call.outcome in ("rejected", "interrupted")

    def _usage(self, row: Row, message: Message, session: SessionFacts) -> None:
        counts = message.usage
        if counts is None or message.model == "<synthetic>":
            return
        replies = self.state.replies
        reply = usage.reply_of(row, message, counts, replies.get(session.id))
        remember(replies, session.id, reply, limit=32)
        own, *advisors = usage.usage_of(reply, session.id, message.model or "", counts, self.at)
        own.former = key_of(message.id or row.uuid or str(self.at), row.request_id or "")
        for each in (own, *advisors):
            known = self.batch.usage.get(each.key)
            # Each block of a streamed reply repeats the usage so far.
            if known is None or known.output <= each.output:
                self.batch.usage[each.key] = each

    def _queue(self, row: Row) -> None:
        """Text typed mid-turn is enqueued, then removed as the model gets it, with no user row."""
        queued = self.state.queued
        words = content.prose(prompts.typed(texts_of(value_of(row.content))))
        if row.operation == "enqueue":
            queued[:] = [*queued[-31:], words]
        elif queued:
            words = queued.pop(queued.index(words) if row.content and words in queued else 0)
            if row.operation == "remove" and words and self.state.main:
                session = self.state.sessions[self.state.main]
                said = self._say(row, session, "prompt", words)
                self.state.steered[key_of(words)] = said.key
                if self.state.is_relayed:
                    self.judge_speaker(said, words)

    def _attachment(self, row: Row) -> None:
        attached = row.attachment
        if not attached or attached.type != "queued_command":
            return
        if attached.command_mode in (None, "prompt") and prompts.is_from_person(attached.origin):
            words = content.prose(prompts.typed(texts_of(attached.prompt)))
            queued = self.state.queued
            if words in queued and key_of(words) not in self.state.steered:
                queued[queued.index(words)] = ""
            if words:
                self._user(row, self._session_of(row), "prompt", words, as_sent=words)


READER = ClaudeReader
