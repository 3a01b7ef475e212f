"""Where Claude Code sends the text, and who pays. No credential file is read."""

from pathlib import Path

from ax_tui.clients.claude import settings
from ax_tui.clients.models.backend import Terms
from ax_tui.clients.models.terms import host_of

_CLOUDS = {
    "BEDROCK": ("Amazon Bedrock", "your AWS account"),
    "VERTEX": ("Google Vertex AI", "your Google Cloud project"),
    "FOUNDRY": ("Microsoft Foundry", "your Azure account"),
}


def claude_terms(profile: Path | None) -> Terms:
    provider, payer = _provider_and_payer(profile)
    return Terms(f"{provider}, through your `claude`", payer, "claude")


def _provider_and_payer(profile: Path | None) -> tuple[str, str]:
    """In the order in which Claude Code chooses."""
    env = settings.variables(profile)
    for cloud, (name, account) in _CLOUDS.items():
        if env.get(f"CLAUDE_CODE_USE_{cloud}", "").lower() in ("1", "true", "yes", "on"):
            gateway = env.get(f"ANTHROPIC_{cloud}_BASE_URL")
            return f"{name} at {host_of(gateway)}" if gateway else name, account
    host = host_of(env.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com")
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
