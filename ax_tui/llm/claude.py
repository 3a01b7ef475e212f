"""`claude -p` as a back end, with no tools at all."""

import json
import tempfile
from pathlib import Path

import msgspec
from msgspec import Struct

from ax_tui.llm import children
from ax_tui.llm.backend import Completion, Request
from ax_tui.rules.places import endpoint_of

_LOCKED_DOWN = (
    *("--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence"),
    *("--settings", '{"disableAllHooks":true}', "--output-format", "json"),
    *("--max-turns", "1"),  # Left alone it retries a bad answer five times, at full price each.
)
_SYSTEM_PROMPT = "Answer the request with the structured output that it asks for."


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Result(Struct):
    is_error: bool = False
    subtype: str = ""
    result: str | None = None
    structured_output: object = None
    usage: _Usage | None = None


class Claude(Struct, frozen=True):
    """With `fork_of`, the model answers with that session's history in view."""

    model: str = ""
    profile: Path | None = None
    fork_of: str = ""
    overhead_tokens: int = 1_000

    @property
    def name(self) -> str:
        return (
            "claude"
            + (f":{self.model}" if self.model else "")
            + (" (fork)" if self.fork_of else "")
        )

    def fault(self) -> str | None:
        return children.missing_program("claude")

    def complete(self, request: Request) -> Completion:
        arguments = ["-p", *_LOCKED_DOWN, "--json-schema", json.dumps(request.schema)]
        arguments += ["--model", self.model] if self.model else []
        fork = [f"--resume={self.fork_of}", "--fork-session"]
        arguments += fork if self.fork_of else ["--system-prompt", _SYSTEM_PROMPT]
        with tempfile.TemporaryDirectory(prefix="ax-") as empty:
            code, out, err = children.run(
                "claude",
                arguments,
                request.prompt,
                cwd=empty,
                profile=self.profile,
                timeout=request.timeout,
                cancel=request.cancel,
            )
        try:
            result = msgspec.json.decode(out, type=_Result)
        except ValueError:
            raise children.failure("`claude`", err or out) from None
        usage = result.usage or _Usage()
        read = (
            usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
        )
        if result.structured_output is not None:
            return Completion(json.dumps(result.structured_output), read, usage.output_tokens)
        if (code or result.is_error) and not read:
            raise children.failure("`claude`", result.result or result.subtype)
        # It was paid for, so it goes on record as an answer, and fails validation as one.
        return Completion(result.result or "", read, usage.output_tokens)


def endpoint_for(profile: Path) -> str:
    """Where a call made from this process, with this profile, would go."""
    try:
        own = dict(json.loads((profile / "settings.json").read_bytes())["env"])
    except (OSError, ValueError, LookupError, TypeError):
        own = {}
    return endpoint_of(children.environment("claude", profile) | own)
