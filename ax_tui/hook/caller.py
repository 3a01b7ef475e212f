"""Who is running the hook."""

from __future__ import annotations

import os

from ax_tui.core.clients import CLIENTS, HOOKS
from ax_tui.core.places import profile_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from ax_tui.hook.files import Json

    class HookCode(Protocol):
        """What a client's `hook` module has. It uses the standard library alone."""

        # The readers are too heavy for a hook, so these patterns for raw rows stand in for them.
        # A row with none of the `RESULT_WORDS` is no result.
        CALL: bytes
        FAILED: bytes
        WORKED: bytes
        RESULT_WORDS: tuple[bytes, ...]

        def beginning(self, payload: Json, last_version: str) -> tuple[str, str]:
            """The folder from which the session took its guidance, and the client's version."""

        def forked_from(self, transcript: str) -> str | None:
            """The id of the session that this one is a copy of, if the transcript names it."""

        def is_interactive(self, head: bytes, rows: bytes) -> bool:
            """Whether a person is known to be there, by the transcript's first and latest bytes."""


def is_another_agent(client: str, payload: Json) -> bool:
    """Copilot and Cursor run Claude Code's hooks too, but have no transcript where it keeps them."""
    if "cursor_version" in payload or "transcript_path" not in payload:
        return True
    path = str(payload["transcript_path"])
    return HOOKS[client].are_borrowed and not any(
        path.split("/")[-3:-2] == [folder] or path.startswith(f"{profile_of(client)}/{folder}/")
        for folder in CLIENTS[client].transcripts.folders
    )


def hook_code(client: str) -> HookCode:
    code: HookCode = CLIENTS[client].code("hook")
    return code


def parent_and_arguments(process: str) -> list[str] | None:
    import subprocess

    try:
        shown = subprocess.run(
            ["ps", "-ww", "-o", "ppid=,args=", "-p", process], capture_output=True, timeout=1
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(shown.stdout).split()
