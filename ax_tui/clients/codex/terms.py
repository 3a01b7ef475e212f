"""Where Codex sends the text, and who pays. No credential file is read."""

import tempfile
import tomllib
from pathlib import Path

import msgspec
from msgspec import Struct

from ax_tui.clients.models import subprocesses
from ax_tui.clients.models.backend import ModelError, Terms
from ax_tui.clients.models.terms import host_of, is_local
from ax_tui.core import paths, utf8

_BUILT_IN = {
    "ollama": ("Ollama", "nobody, if Ollama runs the model on this machine"),
    "lmstudio": ("LM Studio", "nobody, if LM Studio runs the model on this machine"),
    "amazon-bedrock": ("Amazon Bedrock", "your AWS account"),
}


class _Provider(Struct):
    base_url: str = ""
    env_key: str = ""
    requires_openai_auth: bool = False


class _CodexConfig(Struct):
    model_provider: str = "openai"
    openai_base_url: str = ""
    model_providers: dict[str, _Provider] = {}
    profile: str = ""
    profiles: dict[str, dict[str, object]] = {}


def codex_terms(profile: Path | None, provider: str) -> Terms:
    provider, payer = _provider_and_payer(profile, provider)
    return Terms(f"{provider}, through your `codex`", payer, "codex")


def _provider_and_payer(profile: Path | None, name: str) -> tuple[str, str]:
    file = (profile or paths.client_folder("codex")) / "config.toml"
    try:
        values = tomllib.loads(utf8.decode(file.read_bytes(), paths.tilde(file)))
        config = msgspec.convert(values, _CodexConfig)
    except FileNotFoundError:
        config = _CodexConfig()
    except (OSError, ValueError, utf8.NotUtf8):
        return f"the provider in {paths.tilde(file)} (ax cannot read it)", "your account there"
    chosen = config.profiles.get(config.profile, {}).get("model_provider")
    name = name or str(chosen or config.model_provider)
    if name == "openai":
        if config.openai_base_url:
            return host_of(config.openai_base_url), _login(profile)
        # Only some versions of Codex heed this variable.
        other = subprocesses.environment("codex", profile).get("OPENAI_BASE_URL")
        return f"OpenAI or {host_of(other)}" if other else "OpenAI", _login(profile)
    own = config.model_providers.get(name, _Provider())
    if not own.base_url:
        return _BUILT_IN.get(name, (f"the provider {name!r}", "your account there"))
    host = host_of(own.base_url)
    # A key pasted where its variable's name belongs must not be shown.
    if own.env_key in subprocesses.environment("codex", profile):
        return host, f"the API key in {own.env_key}"
    if own.requires_openai_auth:
        return host, _login(profile)
    if is_local(own.base_url):
        return host, "nobody, if that server runs the model on this machine"
    return host, f"your account at {host}, or whoever runs it"


def _login(profile: Path | None) -> str:
    if subprocesses.environment("codex", profile).get("CODEX_API_KEY"):
        return "the API key in CODEX_API_KEY"
    unknown = "the account that `codex` is logged in to, if any"
    try:
        with tempfile.TemporaryDirectory(prefix="ax-") as empty:
            code, out, err = subprocesses.run(
                "codex", ["login", "status"], "", cwd=empty, profile=profile, timeout=10
            )
    except ModelError:
        return unknown
    # What it prints holds part of a key, so none of it is passed on.
    if not code and "ChatGPT" in out + err:
        return "your ChatGPT login"
    if not code and "API key" in out + err:
        return "the API key that `codex` is logged in with"
    return unknown
