"""Ask a model for a typed answer."""

import math
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from ax_tui.clients.models import budget, subprocesses
from ax_tui.clients.models.backend import (
    BYTES_PER_TOKEN,
    Backend,
    Cancelled,
    ModelError,
    PromptTooLong,
    Request,
    Unusable,
)
from ax_tui.clients.models.client_backend import ClientBackend, client_backend
from ax_tui.clients.models.schema import strict_schema
from ax_tui.core import config
from ax_tui.core.clients import PROGRAMS
from ax_tui.core.errors import UsageError
from ax_tui.core.json_text import object_in
from ax_tui.core.paths import Client
from ax_tui.core.redaction import clean

Answer = TypeVar("Answer", bound=msgspec.Struct)


def backend_named(name: str, profile: Path | None = None) -> Backend:
    try:
        msgspec.convert(name or " ", config.ModelName)
    except msgspec.ValidationError:
        raise UsageError(f"{name!r} is not a model. Use {config.MODEL_NAMES}.") from None
    if name.startswith("http"):
        from ax_tui.clients.models.server import Server

        url, _, model = name.partition("#")
        return Server(url, model)
    client, _, model = name.partition(":")
    return client_backend(client, model, profile)


def installed_clients() -> list[Client]:
    return [client for client in PROGRAMS if subprocesses.find_program(client)]


def estimate_tokens(backend: Backend, prompt: str) -> int:
    """The input that `ask` reserves against the daily cap for each attempt."""
    return backend.overhead_tokens + len(clean(prompt).encode()) // BYTES_PER_TOKEN


def ask(
    backend: Backend,
    purpose: str,
    prompt: str,
    shape: type[Answer],
    *,
    asked_for: type[msgspec.Struct] | None = None,
    attempts: int = 2,
    unattended: bool = True,
    vet: Callable[[Answer], None] = lambda answer: None,
    within: float = math.inf,
    cancel: threading.Event | None = None,
    answer_tokens: int = 1_200,
    timeout: float | None = None,
    on_usage: Callable[[int, int], None] | None = None,
) -> Answer:
    """Raises ModelError. `vet` may raise ValueError to refuse an answer of the right shape.

    Every attempt counts against the cap. Only `unattended` calls back off. `answer_tokens` is the
    room for the visible answer. `timeout` replaces the setting, and `within` can shorten either.
    `on_usage` gets the input and output tokens of each attempt that was answered, usably or not.
    The model is shown the schema of `asked_for`, where that is stricter than what will be taken.
    """
    limits = config.load().models
    request = Request(
        clean(prompt),
        strict_schema(asked_for or shape),
        estimate_tokens(backend, prompt),
        answer_tokens,
        min(within, limits.timeout_seconds if timeout is None else timeout),
        cancel or threading.Event(),
    )
    if fault := backend.fault() if isinstance(backend, ClientBackend) else None:
        raise ModelError(f"{fault}.")
    while True:
        attempts -= 1
        if request.cancel.is_set():
            raise Cancelled(f"The call to {backend.name} was cancelled.")
        if unattended:
            budget.ensure_not_backing_off(backend.name)
        call = budget.reserve(purpose, backend.name, request.estimate, limits)
        completion = None
        try:
            completion = backend.complete(request)
            call.input_tokens = min(max(0, completion.input_tokens or request.estimate), 10**9)
            call.output_tokens = min(max(0, completion.output_tokens), 10**9)
            if on_usage:
                on_usage(call.input_tokens, call.output_tokens)
            if completion.problem:
                raise completion.problem
            answer = _answer_in(completion.text, shape)
            vet(answer)
        except ValueError as error:
            call.problem = clean(f"Its answer was not usable: {error}")
            if not attempts:
                raise Unusable(f"{backend.name}: {call.problem}") from None
        except (Cancelled, KeyboardInterrupt):
            call.problem = budget.CANCELLED
            raise
        except PromptTooLong:
            call.problem = budget.TOO_LONG
            if completion is None:  # Nothing was read, which leaves the cap to a shorter prompt.
                call.input_tokens = 0
            raise
        except ModelError as error:
            call.problem = str(error)
            raise
        else:
            call.problem = None
            return answer
        finally:
            call.save()


def _answer_in(text: str, shape: type[Answer]) -> Answer:
    found = object_in(text)
    # Where every field has a default, any object at all would pass for an empty answer.
    if found and found.keys().isdisjoint(shape.__struct_encode_fields__):
        raise ValueError("it has none of the fields that were asked for")
    return msgspec.convert(found, shape)
