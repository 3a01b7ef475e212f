"""`codex exec` as a back end.

No flag removes all of its tools. What is left can run no command and reach no server, and the
read-only sandbox refuses its patches.
"""

import json
import re
import tempfile
import threading
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ax_tui.clients.codex.terms import codex_terms
from ax_tui.clients.models import subprocesses
from ax_tui.clients.models.backend import Completion, ModelError, Request, Terms
from ax_tui.clients.models.client_backend import ClientBackend
from ax_tui.store.graph.sessions import Session

_SETTINGS = (
    'sandbox_mode="read-only"',
    'approval_policy="never"',
    'web_search="disabled"',
    "agents.enabled=false",
    "notify=[]",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
)
_FEATURES_OFF = re.compile(
    r"hooks|codex_hooks|shell_tool|js_repl|plugins|apps|multi_agent(?:_v2)?|goals|memories|view_image"
    r"|image_generation|browser_use\w*|in_app_browser|computer_use|tool_suggest|daemon_auto_start"
)


class _Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0


class _Item(Struct):
    type: str = ""
    text: str = ""
    message: str = ""


class _Event(Struct):
    type: str = ""
    item: _Item | None = None
    error: _Item | None = None
    usage: _Usage | None = None


class _Server(Struct):
    name: str


class Codex(ClientBackend, frozen=True):
    """A fork reports its usage on top of the original's, which `inherited` takes off again."""

    client = "codex"

    overhead_tokens: int = 10_000
    inherited: tuple[int, int] = (0, 0)
    provider: str = ""

    def as_in(self, session: Session) -> Self:
        return replace(self, provider=session.provider)

    def fork(self, session: Session, context_tokens: int) -> Self | None:
        read = session.input_tokens + session.cache_read_tokens + session.cache_write_tokens
        fork = super().fork(session, context_tokens)
        return fork and replace(fork, inherited=(read, session.output_tokens))

    def terms(self) -> Terms:
        return codex_terms(self.profile, self.provider)

    def complete(self, request: Request) -> Completion:
        with tempfile.TemporaryDirectory(prefix="ax-") as empty:
            schema = Path(empty) / "schema.json"
            schema.write_text(json.dumps(request.schema), encoding="utf-8")
            arguments = [
                "exec",
                "-C",
                empty,
                *(["fork"] if self.fork_of else []),
                *self._lockdown(empty, request.cancel),
            ]
            arguments += [
                "--ephemeral",
                "--skip-git-repo-check",
                "--json",
                "--output-schema",
                str(schema),
            ]
            arguments += ["--model", self.model] if self.model else []
            arguments += ["--", *filter(None, [self.fork_of]), "-"]
            code, out, err = subprocesses.run(
                "codex",
                arguments,
                request.prompt,
                cwd=empty,
                profile=self.profile,
                timeout=request.timeout,
                cancel=request.cancel,
            )
        events = _events(out)
        if code:
            raise subprocesses.failure(
                "`codex`", next((event.error.message for event in events if event.error), err)
            )
        said = [
            event.item.text for event in events if event.item and event.item.type == "agent_message"
        ]
        usage = next((event.usage for event in events if event.usage), None)
        text = said[-1] if said else ""
        if usage is None:
            return Completion(text)
        read, written = self.inherited if usage.input_tokens > self.inherited[0] else (0, 0)
        return Completion(text, usage.input_tokens - read, max(0, usage.output_tokens - written))

    def _lockdown(self, folder: str, cancel: threading.Event) -> list[str]:
        """Codex refuses a feature or a server that it does not know, so it is asked for both."""
        features = [
            line.partition(" ")[0]
            for line in self._ask(["features", "list"], folder, cancel).splitlines()
        ]
        if "shell_tool" not in features:
            raise ModelError("This Codex cannot switch its shell off, so ax will not call it.")
        off = [
            word
            for name in features
            if _FEATURES_OFF.fullmatch(name)
            for word in ("--disable", name)
        ]
        try:
            servers = msgspec.json.decode(
                self._ask([*off, "mcp", "list", "--json"], folder, cancel), type=list[_Server]
            )
        except ValueError:
            raise ModelError(
                "Codex did not list its MCP servers, so ax cannot switch them off."
            ) from None
        # Codex splits the key of a `-c` at every dot, even in quotes, but reads its value as TOML.
        names = (json.dumps(server.name, ensure_ascii=False) for server in servers)
        table = ",".join(f"{name}={{enabled=false}}" for name in names)
        settings = [*_SETTINGS, f"mcp_servers={{{table}}}"]
        settings += [f"model_provider={json.dumps(self.provider)}"] if self.provider else []
        return off + [word for setting in settings for word in ("-c", setting)]

    def _ask(self, arguments: list[str], folder: str, cancel: threading.Event) -> str:
        code, out, err = subprocesses.run(
            "codex", arguments, "", cwd=folder, profile=self.profile, timeout=30, cancel=cancel
        )
        if code:
            raise subprocesses.failure("`codex`", err)
        return out


BACKEND = Codex


def _events(output: str) -> list[_Event]:
    events = []
    for line in output.splitlines():
        try:
            events.append(msgspec.json.decode(line, type=_Event))
        except ValueError:  # A kind of event with another shape, which ax does not need.
            continue
    return events
