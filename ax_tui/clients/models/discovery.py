"""What a server tells about its models and their context, without running one."""

import re
from typing import TypeVar

import msgspec
from msgspec import Struct

from ax_tui.clients.models.backend import Cancelled, ModelError
from ax_tui.clients.models.transport import Link

Told = TypeVar("Told", bound=Struct)

LOOK_SECONDS = 3


class _Model(Struct):
    id: str = ""
    name: str = ""
    max_model_len: int | None = None  # vLLM
    context_length: int | None = None  # Ollama, and some hosted services
    loaded_context_length: int | None = None  # LM Studio


class _Listing(Struct):
    data: list[_Model] | None = None


class _Loaded(Struct):
    models: list[_Model] | None


class _Shown(Struct):
    parameters: str = ""


class _Slot(Struct):
    n_ctx: int


class _Properties(Struct):
    default_generation_settings: _Slot


def model_names(link: Link) -> list[str]:
    """The models that a server lists. Without embedding models, one of which comes with LM Studio."""
    return [model.id for model in _listed(link, f"{link.api}/models") if "embed" not in model.id]


def context_of(link: Link, model: str) -> int | None:
    """The context that the model runs with, which is often far less than it was trained for."""
    link = link.within(LOOK_SECONDS)
    try:
        for source in (_from_listing, _from_llama_cpp, _from_ollama, _from_lm_studio):
            if (context := source(link, model)) and context > 0:
                return context
    except Cancelled:
        raise
    except ModelError:  # If the server is down, the call itself will say so.
        return None
    return None


def _from_listing(link: Link, model: str) -> int | None:
    listed = _listed(link, f"{link.api}/models")
    return next((e.max_model_len or e.context_length for e in listed if e.id == model), None)


def _from_llama_cpp(link: Link, model: str) -> int | None:
    properties = _look(link, f"{link.root}/props", _Properties)
    return properties.default_generation_settings.n_ctx if properties else None


def _from_ollama(link: Link, model: str) -> int | None:
    """Until a model is loaded, Ollama tells only a context that its Modelfile sets."""
    loaded = _look(link, f"{link.root}/api/ps", _Loaded)
    if loaded is None:
        return None
    for each in loaded.models or []:
        if each.name in (model, f"{model}:latest") and each.context_length:
            return each.context_length
    shown = _look(link, f"{link.root}/api/show", _Shown, {"model": model}) or _Shown()
    found = re.search(r"^num_ctx\s+(\d+)", shown.parameters, re.MULTILINE)
    return int(found[1]) if found else None


def _from_lm_studio(link: Link, model: str) -> int | None:
    listed = _listed(link, f"{link.root}/api/v0/models")
    return next((each.loaded_context_length for each in listed if each.id == model), None)


def _listed(link: Link, path: str) -> list[_Model]:
    return (_look(link, path, _Listing) or _Listing()).data or []


def _look(link: Link, path: str, shape: type[Told], body: object = None) -> Told | None:
    """None from another kind of server."""
    status, content = link.send(path, body)
    try:
        return msgspec.json.decode(content, type=shape) if status == 200 else None
    except ValueError:
        return None
