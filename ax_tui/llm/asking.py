"""Ask a model for a typed answer."""

import math
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ax_tui.core import config
from ax_tui.core.errors import UsageError
from ax_tui.core.json_text import object_in
from ax_tui.core.redaction import clean
from ax_tui.llm import budget
from ax_tui.llm.backend import Backend, ModelError, Request, Unusable
from ax_tui.llm.claude import Claude
from ax_tui.llm.codex import Codex

Answer = TypeVar("Answer", bound=msgspec.Struct)

# On the careful side: code and other scripts take more tokens than English prose does.
BYTES_PER_TOKEN = 3


def backend_named(name: str, profile: Path | None = None) -> Backend:
    try:
        msgspec.convert(name or " ", config.ModelName)
    except msgspec.ValidationError:
        raise UsageError(f"{name!r} is not a model. Use {config.MODEL_NAMES}.") from None
    if name.startswith("http"):
        from ax_tui.llm.server import Server

        url, _, model = name.partition("#")
        return Server(url, model)
    client, _, model = name.partition(":")
    return (Claude if client == "claude" else Codex)(model, profile)


def ask(
    backend: Backend,
    purpose: str,
    prompt: str,
    shape: type[Answer],
    *,
    attempts: int = 2,
    unattended: bool = True,
    vet: Callable[[Answer], None] = lambda answer: None,
    within: float = math.inf,
    cancel: threading.Event | None = None,
) -> Answer:
    """Raises ModelError. `vet` may raise ValueError to refuse an answer of the right shape.

    Every attempt counts against the cap. Only `unattended` calls back off.
    """
    limits = config.load().models
    request = Request(
        clean(prompt),
        _strict_schema(shape),
        min(within, limits.timeout_seconds),
        cancel or threading.Event(),
    )
    estimate = backend.overhead_tokens + len(request.prompt.encode()) // BYTES_PER_TOKEN
    if fault := backend.fault() if isinstance(backend, Claude | Codex) else None:
        raise ModelError(f"{fault}.")
    while True:
        attempts -= 1
        if unattended:
            budget.ensure_not_backing_off(backend.name)
        call = budget.reserve(purpose, backend.name, estimate, limits)
        try:
            completion = backend.complete(request)
            call.input_tokens = min(max(0, completion.input_tokens or estimate), 10**9)
            call.output_tokens = min(max(0, completion.output_tokens), 10**9)
            answer = msgspec.convert(object_in(completion.text), shape)
            vet(answer)
        except ValueError as error:
            call.problem = clean(f"Its answer was not usable: {error}")
            if not attempts:
                raise Unusable(f"{backend.name}: {call.problem}") from None
        except ModelError as error:
            call.problem = str(error)
            raise
        else:
            call.problem = None
            return answer
        finally:
            call.save()


def _strict_schema(shape: type[msgspec.Struct]) -> dict[str, Any]:
    """Codex and OpenAI want every property required and no others. Answers are flat objects."""
    _, definitions = msgspec.json.schema_components([shape])
    fields = definitions[shape.__name__]["properties"]
    properties = {
        name: {k: v for k, v in field.items() if k != "default"} for name, field in fields.items()
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
