"""Who is running the hook."""

from __future__ import annotations

import os
import re

from ax_tui.core.places import profile_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json


def is_another_agent(client: str, payload: Json) -> bool:
    """Copilot and Cursor run Claude Code's hooks too, but have no transcript where it keeps them."""
    if "cursor_version" in payload or "transcript_path" not in payload:
        return True
    path = str(payload["transcript_path"])
    return client == "claude" and not (
        path.split("/")[-3:-2] == ["projects"] or path.startswith(f"{profile_of(client)}/projects/")
    )


def claude_version(payload: Json, last_seen: str) -> str:
    """As Claude Code names it to its hooks, or else in the transcript, which a new session lacks."""
    from ax_tui.hook.loading import AGENTS_SINCE, Start, read_start

    if named := re.match(r"claude-code\D(\d+\D\d+\D\d+)", os.environ.get("AI_AGENT", "")):
        return named[1]
    rows = read_start(str(payload.get("transcript_path")))
    if recorded := re.findall(rb'"version": ?"(\d+\.\d+\.\d+)', rows):
        return str(recorded[-1].decode())
    is_unnamed = "CLAUDE_CODE_ENTRYPOINT" in os.environ
    if is_unnamed and not Start("claude", None, "", last_seen).is_before(AGENTS_SINCE):
        return "2.1.0"  # It is too old to name itself, whichever version ran last.
    return last_seen
