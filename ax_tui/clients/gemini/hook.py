"""What the hook must know of Gemini CLI. It is never asked for a retro in the conversation."""

from __future__ import annotations

from ax_tui.hook import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json


def beginning(payload: Json, last_version: str) -> tuple[str, str]:
    """Its `cwd` stays where it was started."""
    return files.cwd_of(payload), ""


def forked_from(transcript: str) -> str | None:
    """Gemini CLI names no origin."""
    return None
