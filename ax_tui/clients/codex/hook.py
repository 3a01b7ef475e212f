"""What the hook must know of Codex, as `HookCode` describes it."""

from __future__ import annotations

import json
import os
import re

from ax_tui.hook import files
from ax_tui.hook.caller import parent_and_arguments
from ax_tui.hook.loading import read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

CALL = rb'"type": ?"(?:function_call|custom_tool_call)"'
FAILED = rb'"exit_code": ?[1-9]|exited with code [1-9]'
WORKED = rb'"exit_code": ?0|exited with code 0'
RESULT_WORDS = (b"xit",)


def beginning(payload: Json, last_version: str) -> tuple[str, str]:
    """What it loads does not depend on its version."""
    return files.cwd_of(payload), ""


def forked_from(transcript: str) -> str | None:
    """Codex names it in the first row."""
    try:
        origin = json.loads(read_start(transcript).partition(b"\n")[0])["payload"]["forked_from_id"]
    except (ValueError, LookupError, TypeError):
        return None
    return origin if isinstance(origin, str) else None


def is_interactive(head: bytes, rows: bytes) -> bool:
    return bool(re.search(rb'"source": ?"(?:cli|vscode)"', head)) and not _runs_under_codex_exec()


def _runs_under_codex_exec() -> bool:
    """`codex exec resume` continues an interactive session, and its rollout does not say so."""
    process = str(os.getppid())
    for _ in range(6):
        if (words := parent_and_arguments(process)) is None:
            return True  # With no way to tell, it is not known to be interactive.
        process, *argv = words or ["0"]
        if argv and os.path.basename(argv[0]).startswith("codex"):
            return not {"exec", "e"}.isdisjoint(argv)
    return False
