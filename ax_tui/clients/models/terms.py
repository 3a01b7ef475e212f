"""Where each back end sends the text, and who pays. No credential file is read."""

import ipaddress
import os
import tempfile
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from ax_tui.clients.claude import settings
from ax_tui.clients.models import subprocesses
from ax_tui.clients.models.backend import ModelError, Terms
from ax_tui.core import paths

_NOBODY = "nobody: the server is on this machine"
_CLOUDS = {
    "BEDROCK": ("Amazon Bedrock", "your AWS account"),
    "VERTEX": ("Google Vertex AI", "your Google Cloud project"),
    "FOUNDRY": ("Microsoft Foundry", "your Azure account"),
}
_CODEX_BUILT_IN = {
    "ollama": ("Ollama", "nobody, if Ollama runs the model on this machine"),
    "lmstudio": ("LM Studio", "nobody, if LM Studio runs the model on this machine"),
    "amazon-bedrock": _CLOUDS["BEDROCK"],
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


def server_terms(url: str, model: str, key_variable: str) -> Terms:
    host, has_key = _host(url), bool(os.environ.get(key_variable))
    key = f"the API key in {key_variable}"
    if not _is_local(url):
        return Terms(host, f"{key}, if {host} charges" if has_key else f"whoever runs {host}", None)
    if model.endswith((":cloud", "-cloud")):
        return Terms(f"Ollama's cloud, through {host}", "your Ollama account", None)
    payer = f"{key}, if the server passes the call on" if has_key else _NOBODY
    return Terms(f"{host}, on this machine", payer, None)


def claude_terms(profile: Path | None) -> Terms:
    provider, payer = _claude(profile)
    return Terms(f"{provider}, through your `claude`", payer, "claude")


def codex_terms(profile: Path | None, provider: str) -> Terms:
    provider, payer = _codex(profile, provider)
    return Terms(f"{provider}, through your `codex`", payer, "codex")


def _claude(profile: Path | None) -> tuple[str, str]:
    """In the order in which Claude Code chooses."""
    env = settings.variables(profile)
    for cloud, (name, account) in _CLOUDS.items():
        if env.get(f"CLAUDE_CODE_USE_{cloud}", "").lower() in ("1", "true", "yes", "on"):
            gateway = env.get(f"ANTHROPIC_{cloud}_BASE_URL")
            return f"{name} at {_host(gateway)}" if gateway else name, account
    host = _host(env.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com")
    provider = "Anthropic" if host == "api.anthropic.com" else host
    key = env.get(settings.KEY_VARIABLE)
    if env.get("ANTHROPIC_AUTH_TOKEN"):
        return provider, "the account behind ANTHROPIC_AUTH_TOKEN"
    if key and not settings.is_declined(key, profile):
        return provider, f"the API key in {settings.KEY_VARIABLE}"
    if settings.has_key_helper(profile):
        return provider, "the API key from your `apiKeyHelper`"
    if provider != "Anthropic":
        return provider, f"your Claude login, or whoever runs {host}"
    return provider, "your Claude login (its plan's usage limits, or a Console account's credit)"


def _codex(profile: Path | None, name: str) -> tuple[str, str]:
    file = (profile or paths.client_folder("codex")) / "config.toml"
    try:
        config = msgspec.convert(tomllib.loads(file.read_text(encoding="utf-8")), _CodexConfig)
    except FileNotFoundError:
        config = _CodexConfig()
    except (OSError, ValueError):
        return f"the provider in {paths.tilde(file)} (ax cannot read it)", "your account there"
    chosen = config.profiles.get(config.profile, {}).get("model_provider")
    name = name or str(chosen or config.model_provider)
    if name == "openai":
        if config.openai_base_url:
            return _host(config.openai_base_url), _codex_login(profile)
        # Only some versions of Codex heed this variable.
        other = subprocesses.environment("codex", profile).get("OPENAI_BASE_URL")
        return f"OpenAI or {_host(other)}" if other else "OpenAI", _codex_login(profile)
    own = config.model_providers.get(name, _Provider())
    if not own.base_url:
        return _CODEX_BUILT_IN.get(name, (f"the provider {name!r}", "your account there"))
    host = _host(own.base_url)
    # A key pasted where its variable's name belongs must not be shown.
    if own.env_key in subprocesses.environment("codex", profile):
        return host, f"the API key in {own.env_key}"
    if own.requires_openai_auth:
        return host, _codex_login(profile)
    if _is_local(own.base_url):
        return host, "nobody, if that server runs the model on this machine"
    return host, f"your account at {host}, or whoever runs it"


def _codex_login(profile: Path | None) -> str:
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


def _host(url: str) -> str:
    """Host and port alone: the rest of a URL can hold a secret."""
    try:
        parts = urlsplit(url)
        if parts.hostname:
            name = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
            return name + (f":{parts.port}" if parts.port else "")
    except ValueError:
        pass
    return "an address that ax cannot read"


def _is_local(url: str) -> bool:
    try:
        name = urlsplit(url).hostname or ""
        return name in ("localhost", "0.0.0.0") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
