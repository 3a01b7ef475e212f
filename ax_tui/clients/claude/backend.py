"""`claude -p` as a back end, with no tools at all."""

import json
import tempfile
from typing import Self

import msgspec
from msgspec import Struct

from ax_tui.clients.claude import settings as claude_settings
from ax_tui.clients.claude.settings import KEY_VARIABLE
from ax_tui.clients.claude.terms import claude_terms
from ax_tui.clients.models import subprocesses
from ax_tui.clients.models.backend import Completion, ModelError, Request, Terms
from ax_tui.clients.models.client_backend import ClientBackend
from ax_tui.store.graph.sessions import Session

_LOCKED_DOWN = (
    *("--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"),
    # Only verbose output has a reply that came as text, which saves paying for a second turn.
    *("--output-format", "json", "--verbose"),
    *("--max-turns", "1"),  # Left alone it retries a bad answer five times, at full price each.
)
_SYSTEM_PROMPT = "Answer the request with the structured output that it asks for."


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Block(Struct):
    text: str = ""
    name: str = ""
    input: object = None


class _Message(Struct):
    content: list[_Block]


class _Reply(Struct):
    message: _Message


class _Result(Struct):
    is_error: bool = False
    subtype: str = ""
    result: str | None = None
    structured_output: object = None
    usage: _Usage | None = None


class Claude(ClientBackend, frozen=True):
    client = "claude"

    overhead_tokens: int = 1_000

    def endpoint(self) -> str:
        return claude_settings.endpoint_for(self.profile)

    def fork(self, session: Session, context_tokens: int) -> Self | None:
        """Claude Code cannot resume a sub-agent."""
        return None if session.role else super().fork(session, context_tokens)

    def terms(self) -> Terms:
        return claude_terms(self.profile)

    def complete(self, request: Request) -> Completion:
        settings: dict[str, object] = {"disableAllHooks": True}
        key = claude_settings.variables(self.profile).get(KEY_VARIABLE)
        if is_declined := bool(key and claude_settings.is_declined(key, self.profile)):
            settings["env"] = {KEY_VARIABLE: ""}  # The profile's own settings may set it too.
        arguments = ["-p", *_LOCKED_DOWN, "--settings", json.dumps(settings)]
        arguments += ["--json-schema", json.dumps(request.schema)]
        arguments += ["--model", self.model] if self.model else []
        fork = [f"--resume={self.fork_of}", "--fork-session"]
        arguments += fork if self.fork_of else ["--system-prompt", _SYSTEM_PROMPT]
        with tempfile.TemporaryDirectory(prefix="ax-") as empty:
            code, out, err = subprocesses.run(
                "claude",
                arguments,
                request.prompt,
                cwd=empty,
                profile=self.profile,
                timeout=request.timeout,
                cancel=request.cancel,
                withheld=[KEY_VARIABLE] if is_declined else [],
            )
        try:
            result, replies = _parse(out)
        except ValueError:
            raise subprocesses.failure("`claude`", err or out) from None
        usage = result.usage or _Usage()
        read = (
            usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
        )
        if result.structured_output is not None:
            return Completion(json.dumps(result.structured_output), read, usage.output_tokens)
        if (code or result.is_error) and not read:
            error = subprocesses.failure("`claude`", result.result or result.subtype)
            if is_declined and "login" in (result.result or ""):
                raise ModelError(
                    f"{error}. ax left out {KEY_VARIABLE}, which you declined in Claude Code. "
                    "Log in there, or accept the key in its /config."
                )
            raise error
        # It was paid for, so it goes on record as an answer, and is validated as one.
        return Completion(_answer_in(replies) or result.result or "", read, usage.output_tokens)


BACKEND = Claude


def _parse(output: str) -> tuple[_Result, list[_Reply]]:
    """Verbose output is an array of events, and other output is the result alone."""
    events = msgspec.json.decode(output, type=list[dict[str, object]] | _Result)
    if isinstance(events, _Result):
        return events, []
    results = [event for event in events if event.get("type") == "result"]
    if not results:
        raise ValueError("it has no result")
    replies = [event for event in events if event.get("type") == "assistant"]
    return msgspec.convert(results[-1], _Result), msgspec.convert(replies, list[_Reply])


def _answer_in(replies: list[_Reply]) -> str:
    """A call that the client refused may lack only a field that has a default."""
    blocks = [block for reply in replies for block in reply.message.content]
    calls = [json.dumps(block.input) for block in blocks if block.name == "StructuredOutput"]
    return calls[-1] if calls else "\n".join(block.text for block in blocks).strip()
