"""The settings of a Claude Code profile that decide where a call goes and who pays."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from ax_tui.clients.models import subprocesses
from ax_tui.core import paths, utf8
from ax_tui.core.clients import CLIENTS
from ax_tui.core.places import endpoint_of

Part = TypeVar("Part", bound=Struct)

KEY_VARIABLE = "ANTHROPIC_API_KEY"


class _Settings(Struct, rename="camel"):
    env: dict[str, object] = {}
    api_key_helper: object = None


class _Responses(Struct):
    rejected: list[str] = []


class _State(Struct, rename="camel"):
    custom_api_key_responses: _Responses = field(default_factory=_Responses)


def variables(profile: Path | None) -> dict[str, str]:
    """The client's environment variables.

    As the client will see them: those in its settings win over the environment.
    """
    own = {name: str(value) for name, value in _settings(profile).env.items()}
    return subprocesses.environment("claude", profile) | own


def has_key_helper(profile: Path | None) -> bool:
    return bool(_settings(profile).api_key_helper)


def is_declined(key: str, profile: Path | None) -> bool:
    """Whether the user said no when Claude Code offered to use this key. `claude -p` ignores that."""
    folder = subprocesses.environment("claude", profile).get(CLIENTS["claude"].profile_variable)
    state = _read(Path(folder or "~").expanduser() / ".claude.json", _State)
    return key.strip()[-20:] in state.custom_api_key_responses.rejected


def endpoint_for(profile: Path | None) -> str:
    """Where a call made from this process, with this profile, would go."""
    return endpoint_of(
        "claude", subprocesses.environment("claude", profile) | _settings(profile).env
    )


def _settings(profile: Path | None) -> _Settings:
    return _read((profile or paths.client_folder("claude")) / "settings.json", _Settings)


def _read(file: Path, part: type[Part]) -> Part:
    try:
        # Not msgspec's parser, which refuses the half emoji that a clipped prompt leaves there.
        return msgspec.convert(json.loads(utf8.mended(file.read_bytes())), part)
    except (OSError, ValueError):
        return part()
