"""A client's own program as a back end."""

from pathlib import Path
from typing import ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.clients.models import subprocesses
from ax_tui.clients.models.backend import Completion, ModelError, Request, Terms
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.core.places import endpoint_of
from ax_tui.store.graph.sessions import Session


class ClientBackend(Struct, frozen=True):
    """With `fork_of`, the model answers with that session's history in view."""

    client: ClassVar[Client]

    model: str = ""
    profile: Path | None = None
    fork_of: str = ""
    overhead_tokens: int = 0

    @property
    def name(self) -> str:
        model = f":{self.model}" if self.model else ""
        return self.client + model + (" (fork)" if self.fork_of else "")

    def fault(self) -> str | None:
        return subprocesses.missing_program(self.client)

    def context_tokens(self) -> int | None:
        return None

    def terms(self) -> Terms:
        raise NotImplementedError

    def complete(self, request: Request) -> Completion:
        raise NotImplementedError

    def endpoint(self) -> str:
        """Where a call from this process would go, to compare with what a hook recorded."""
        return endpoint_of(self.client, subprocesses.environment(self.client, self.profile))

    def as_in(self, session: Session) -> Self:
        """This back end, for one session. With the provider that this session had."""
        return self

    def fork(self, session: Session, context_tokens: int) -> Self | None:
        """None for a session that it cannot resume."""
        return replace(self, fork_of=session.id, overhead_tokens=context_tokens)


def client_backend(client: Client, model: str = "", profile: Path | None = None) -> ClientBackend:
    record = CLIENTS[client]
    if record.program is None:
        raise ModelError(
            f"ax cannot use {record.title} as a model. Name one with --model, or `ax config models.retro`."
        )
    backend: ClientBackend = record.code("backend").BACKEND(model, profile)
    return backend


def is_same_endpoint(client: Client, profile: Path, recorded: str) -> bool:
    """A worker has the environment of whichever session woke it, perhaps with another provider."""
    return not recorded or recorded == client_backend(client, profile=profile).endpoint()
