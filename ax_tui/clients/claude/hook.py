"""What the hook must know of Claude Code, as `HookCode` describes it."""

from __future__ import annotations

import os
import re

from ax_tui.clients.claude.loading import AGENTS_SINCE
from ax_tui.core.places import Place
from ax_tui.hook import files
from ax_tui.hook.caller import parent_and_arguments
from ax_tui.hook.loading import Start, read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

CALL = rb'"type": ?"tool_use"'
FAILED = rb'"content": ?"Exit code [1-9]|"exit_code": ?[1-9]|exited with code [1-9]'
WORKED = rb'"is_error": ?false|"exit_code": ?0|exited with code 0'
RESULT_WORDS = (b"xit", b"is_error")
_APPS = ("claude-desktop", "claude-vscode")


def beginning(payload: Json, last_version: str) -> tuple[str, str]:
    """Its `cwd` follows the agent's `cd`, but guidance comes from where it was started."""
    folder, began = files.cwd_of(payload), os.environ.get("CLAUDE_PROJECT_DIR")
    folder = began if began and Place(began).root == Place(folder).root else folder
    return folder, _version(payload, last_version)


def forked_from(transcript: str) -> str | None:
    """Claude Code names no origin."""
    return None


def is_interactive(head: bytes, rows: bytes) -> bool:
    recorded = re.findall(rb'"entrypoint": ?"([\w-]+)"', rows)
    entrypoint = os.environ.get("CLAUDE_CODE_ENTRYPOINT") or (recorded and recorded[-1].decode())
    return entrypoint == "cli" or (entrypoint in _APPS and not _runs_under_claude_print())


def _runs_under_claude_print() -> bool:
    """A `claude -p` that is started from an app inherits its entrypoint. The apps stream their input."""
    if not (process := os.environ.get("CLAUDE_PID")):
        return False
    words = parent_and_arguments(process)
    return words is None or not any(word.startswith("--input-format") for word in words)


def _version(payload: Json, last_seen: str) -> str:
    """As Claude Code names it to its hooks, or else in the transcript, which a new session lacks."""
    if named := re.match(r"claude-code\D(\d+\D\d+\D\d+)", os.environ.get("AI_AGENT", "")):
        return named[1]
    rows = read_start(str(payload.get("transcript_path")))
    if recorded := re.findall(rb'"version": ?"(\d+\.\d+\.\d+)', rows):
        return str(recorded[-1].decode())
    is_unnamed = "CLAUDE_CODE_ENTRYPOINT" in os.environ
    if is_unnamed and not Start("claude", None, "", last_seen).is_before(AGENTS_SINCE):
        return "2.1.0"  # It is too old to name itself, whichever version ran last.
    return last_seen
