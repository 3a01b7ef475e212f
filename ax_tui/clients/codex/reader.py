"""Read one Codex rollout."""

import re
from typing import Any

from msgspec import Raw

from ax_tui.clients.codex import imports, titles
from ax_tui.clients.codex.calls import Calls, CallState, item_result
from ax_tui.clients.codex.rows import Payload, TokenCounts, decode_row
from ax_tui.clients.transcripts import content
from ax_tui.clients.transcripts.files import UUID, Transcript
from ax_tui.clients.transcripts.lines import BadLine, seconds, texts_of, value_of
from ax_tui.clients.transcripts.reader import Reader, branch_of
from ax_tui.core.events import IMPORTED, Batch, Event, Kind, SessionFacts, Usage, key_of

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_REPEATED_ELSEWHERE = frozenset(("message", "reasoning", "agent_reasoning", "patch_apply_end"))
_UUID7_TIME = 13  # Ids that are equal up to here were made in the same millisecond.

_WRAPPING = re.compile(r"\AChunk ID: .*?^Output:\n", re.DOTALL | re.MULTILINE)


class CodexState(CallState):
    main: str = ""
    # Newer rollouts record completed items and per-reply usage; older ones only events.
    has_items: bool = False
    first_own_ordinal: int = 0
    in_copied_history: bool = False
    turn: str = ""
    prompts_in_turn: int = 0
    model: str = ""
    is_relayed: bool = False
    total: TokenCounts | None = None


class CodexReader(Reader[CodexState]):
    VERSION = 4
    STATE = CodexState
    titles_file = staticmethod(titles.index_file)
    read_titles = staticmethod(titles.read_titles)

    def __init__(self, transcript: Transcript, saved: bytes) -> None:
        super().__init__(transcript, saved)
        self._calls = Calls(self.state, self._new_call, self.emit)
        self._offset = 0
        self._new_prompts: list[Event] = []
        # The later files of a thread are named THREAD_PART.
        self._part = "".join(UUID.findall(transcript.name)[1:])

    @staticmethod
    def output_in(line: bytes, call_id: str) -> str | None:
        row = decode_row(line)
        payload = row.payload if row else None
        if payload and payload.item and payload.item.id == call_id:
            return item_result(payload.item).text
        if payload and payload.call_id == call_id:
            return _WRAPPING.sub("", "\n".join(_output_parts(payload)))
        return None

    def take(self) -> tuple[Batch, bytes]:
        batch, saved = super().take()
        for event in batch.events.values():
            if not self._part and event.cwd == batch.sessions[event.session].cwd:
                event.cwd = ""
        return batch, saved

    def feed(self, line: bytes, offset: int) -> None:
        row = decode_row(line)
        if row is None or row.payload is None:
            return
        state, payload, self._offset = self.state, row.payload, offset
        if state.main and payload.type in _REPEATED_ELSEWHERE:
            return
        state.last_at = seconds(row.timestamp, state.last_at)
        if not state.main:
            self._open(payload if row.type == "session_meta" else Payload())
        elif row.ordinal is not None and row.ordinal < state.first_own_ordinal:
            return
        if row.type == "response_item":
            self._response(payload)
        elif row.type == "event_msg":
            self._event(payload)
        elif row.type == "turn_context":
            state.model = content.label(payload.model, 100) or state.model
            state.cwd = content.label(payload.cwd, 1000) or state.cwd
            for prompt in self._new_prompts:  # Older versions write the prompt first.
                prompt.cwd = state.cwd
            state.sessions[state.main].cwd = state.sessions[state.main].cwd or state.cwd
        elif row.type == "token_usage_record" and payload.usage:
            self._usage(
                payload.response_id or f"{state.main}:{offset}",
                payload.usage,
                is_local=not payload.response_id,
            )
        elif row.type == "compacted":
            self._say("notice", "The conversation was compacted.")
        elif row.type == "session_meta" and payload.id != state.main:
            state.in_copied_history = True
            session = state.sessions[state.main]
            session.forked_from = session.forked_from or content.label(payload.id, 100) or None

    def _open(self, meta: Payload) -> None:
        state, name = self.state, self.transcript.name
        in_name = UUID.search(name)
        state.main = content.label(meta.id or (in_name[0] if in_name else name), 100)
        session = SessionFacts(state.main, "codex", opened_at=self.at)
        session.cwd = state.cwd = content.label(meta.cwd, 1000)
        session.forked_from = content.label(meta.forked_from_id, 100) or None
        session.provider = content.label(meta.model_provider, 100)
        session.interactive = meta.source in ("cli", "vscode")
        if isinstance(meta.git, dict):
            session.branch = branch_of(meta.git.get("branch")) or "HEAD"
            session.remote = content.label(meta.git.get("repository_url"))
        if isinstance(meta.source, dict) and (origin := meta.source.get("subagent")):
            details = origin if isinstance(origin, dict) else {"other": origin}
            spawn = details.get("thread_spawn")
            spawn = spawn if isinstance(spawn, dict) else {}
            parent = spawn.get("parent_thread_id") or meta.parent_thread_id or meta.session_id
            session.parent = (content.label(parent, 100) or None) if parent != state.main else None
            role = spawn.get("agent_role") or details.get("other")
            session.role = content.label(role, 100) or "sub-agent"
        state.sessions[state.main] = session
        state.is_relayed = _is_relayed(meta)
        state.has_items = meta.history_mode == "paginated"
        state.first_own_ordinal = meta.subagent_history_start_ordinal or 0

    def _response(self, payload: Payload) -> None:
        kind, call_id = (
            payload.type,
            payload.call_id or f"{self.state.main}{self._part}:{self._offset}",
        )
        if kind in _CALLS:
            name = payload.name or "shell"
            if (payload.namespace or "").startswith("mcp__"):
                name = f"{(payload.namespace or '').rstrip('_')}__{name}"
            self._calls.called(call_id, name, _arguments(payload))
        elif kind in _OUTPUTS:
            self._calls.answered(call_id, _output_parts(payload), self._offset)
        elif kind == "web_search_call":
            call_id = payload.id or f"{self.state.turn or self._offset}:{payload.action}"
            self._calls.called(call_id, "web_search", _arguments(payload))
            self._calls.answered(call_id, [], self._offset)
        elif kind == "agent_message":
            text = "\n".join(texts_of(value_of(payload.content)))
            is_task = text.startswith("Message Type: NEW_TASK")
            # The service encrypts a task's words, which leaves only its name.
            self._say("brief" if is_task else "notice", text.partition("\n")[2])

    def _event(self, payload: Payload) -> None:
        state, kind = self.state, payload.type
        if kind == "token_count":
            if payload.info and not state.has_items:
                self._running_total(payload.info.total_token_usage, payload.info.last_token_usage)
        elif kind == "item_completed" and payload.item:
            if state.has_items:
                self._item(payload.item)
        elif kind in ("user_message", "agent_message"):
            if isinstance(payload.message, str) and not state.has_items:
                self._say("prompt" if kind == "user_message" else "reply", payload.message)
        elif kind == "exec_command_end" and payload.exit_code:
            # The only record of a failure that came after the model stopped polling.
            payload.type, payload.id, payload.status = "CommandExecution", payload.call_id, "failed"
            self._calls.completed(payload, self._offset)
        elif kind == "task_started":
            state.turn, state.prompts_in_turn = payload.turn_id or "", 0
            state.in_copied_history &= state.turn[:_UUID7_TIME] < state.main[:_UUID7_TIME]
            state.just_rejected = False
            self._new_prompts = []
            if self._is_importing:
                session = state.sessions[state.main]
                original = imports.original_of(state.main, self.transcript.path)
                session.forked_from = session.forked_from or content.label(original, 100) or None
        elif kind == "turn_aborted":
            if payload.reason in (None, "interrupted") and not state.just_rejected:
                self._say("interrupt", "")
        elif kind == "task_complete" and isinstance(payload.error, dict):
            self._say("notice", f"API error: {payload.error.get('message')}")

    def _item(self, item: Payload) -> None:
        if item.type in ("UserMessage", "AgentMessage"):
            text = "\n".join(texts_of(value_of(item.content)))
            self._say("prompt" if item.type == "UserMessage" else "reply", text, item.id)
        else:
            self._calls.completed(item, self._offset)

    @property
    def _is_importing(self) -> bool:
        return self.state.turn.startswith(imports.TURN)

    def _say(self, kind: Kind, as_sent: str, item_id: str | None = None) -> None:
        state = self.state
        text = imports.words_in(kind, as_sent) if self._is_importing else as_sent
        if kind == "prompt":
            text = content.own_words(text)
            state.prompts_in_turn += 1
            if state.sessions[state.main].role and not state.in_copied_history:
                kind = "brief"
        elif kind == "reply":
            state.just_rejected = False
        text = content.prose(text)
        if not (text or kind == "interrupt"):
            return
        # A fork replays its parent's turns under their own ids, with new timestamps.
        turn = state.turn if len(state.turn) > 15 else f"{state.main}:{self.at}"
        key = key_of(item_id or f"{turn}:{state.prompts_in_turn}:{text}", kind)
        said = Event(key, state.main, self.at, kind, text, cwd=state.cwd)
        if self._is_importing:  # Every import numbers its turns from one.
            said.key, said.name = key_of(state.main, str(key)), IMPORTED
        elif kind == "prompt" and state.is_relayed:
            self.judge_speaker(said, as_sent)
        self._new_prompts = [*self._new_prompts, said] if kind in ("prompt", "brief") else []
        self.emit(said)

    def _new_call(self, identity: str) -> Event:
        state, self._new_prompts = self.state, []
        place = f"{state.main}{self._part}:{self._offset}"
        key = key_of(identity if len(identity) > 15 else f"{place}:{identity}")
        branch = state.sessions[state.main].branch
        return Event(
            key, state.main, self.at, "call", cwd=state.cwd, branch=branch, outcome="pending"
        )

    def _running_total(self, total: TokenCounts | None, last: TokenCounts | None) -> None:
        state, before = self.state, self.state.total
        if total is None or total == before:
            return
        state.total = total
        if before and total.input_tokens >= before.input_tokens:
            last = TokenCounts(
                total.input_tokens - before.input_tokens,
                max(0, total.cached_input_tokens - before.cached_input_tokens),
                max(0, total.cache_write_input_tokens - before.cache_write_input_tokens),
                max(0, total.output_tokens - before.output_tokens),
            )
        turn = state.turn if len(state.turn) > 15 else state.main
        self._usage(
            f"{turn}:{total.input_tokens}:{total.output_tokens}",
            last or total,
            is_local=turn == state.main,
        )

    def _usage(self, identity: str, counts: TokenCounts, is_local: bool) -> None:
        """`is_local` if the identity means something only within this file."""
        state, key, former = self.state, key_of(identity), 0
        if self._is_importing or (is_local and self._part):
            key, former = key_of(state.main, self._part, identity), key
        if self._is_importing:  # An estimate of the history's length, and no model's reply.
            counts = TokenCounts()
        cached = counts.cached_input_tokens
        written = counts.cache_write_input_tokens
        fresh = max(0, counts.input_tokens - cached - written)
        self.batch.usage[key] = Usage(
            key,
            state.main,
            state.model,
            fresh,
            counts.output_tokens,
            cached,
            written,
            self.at,
            former=former,
        )


def _is_relayed(meta: Payload) -> bool:
    """A headless run, or a thread that something other than Codex's own apps began."""
    originator = content.label(meta.originator).lower() or "codex"
    return (
        meta.source in ("exec", "mcp")
        or meta.thread_source == "automation"
        or originator.startswith(("codex_exec", "codex_sdk"))
        or not originator.startswith("codex")
    )


def _arguments(payload: Payload) -> dict[str, Any]:
    given = payload.arguments or payload.action
    if isinstance(given, str):
        try:
            given = value_of(Raw(given))
        except (BadLine, ValueError):
            given = None
    return given if isinstance(given, dict) else {"input": payload.input or ""}


def _output_parts(payload: Payload) -> list[str]:
    output = value_of(payload.output)
    return texts_of(output.get("content") if isinstance(output, dict) else output)


READER = CodexReader
