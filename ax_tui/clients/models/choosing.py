"""Which model may be shown what was said in sessions, when the caller names none."""

from collections.abc import Iterable

from ax_tui.core import config
from ax_tui.core.clients import PROGRAMS
from ax_tui.core.paths import Client


def model_for(quoted: Iterable[Client]) -> str:
    """The user's choice, or in agent mode the one client whose sessions are quoted. Else empty."""
    settings, clients = config.load_or_default(), set(quoted)
    if settings.models.retro or settings.retros.mode != "agent" or not clients:
        return config.model_in_use()
    return clients.pop() if len(clients) == 1 and clients <= PROGRAMS.keys() else ""


def why_no_model(setting: str) -> str:
    if config.model_in_use():
        return (
            "This may quote one agent's sessions to another's provider, so no model was asked. "
            f"Choose one with `ax config {setting} MODEL`."
        )
    return f"No model is turned on. Set one with `ax config {setting} MODEL`."
