"""In `inline` mode, ask for a retro in the conversation: once, and only with a person there.

A blocked stop replaces the answer that a script or a parent agent would receive.
"""

from __future__ import annotations

import os
import re

from ax_tui.hook import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

TAIL_BYTES = 1 << 19
_APPS = ("claude-desktop", "claude-vscode")
REQUEST = (
    "ax asks for a short retro of this session. Use no tools. Reply with only a fenced JSON object with "
    'the keys "tried", "worked", "failed" and "next", each a list of specific one-line items. '
    '"next" is for instructions that would help a later session in this repository.'
)
# The readers are too heavy for a hook, so these marks in the raw rows stand in for them.
_CALL = re.compile(rb'"type": ?"(?:tool_use|function_call|custom_tool_call)"')
_FAILED = re.compile(rb'"content": ?"Exit code [1-9]|"exit_code": ?[1-9]|exited with code [1-9]')
_COMMAND = rb'(?:command|cmd)\\?"?: ?\\?"'
_COMMITS = re.compile(rb"(?:%s|&& |; |\\n)git (?:-C \S+ )?commit" % _COMMAND)
_LOOKS = re.compile(
    _COMMAND + rb"(?:cat|ls|rg|grep|find|sed|head|tail|which|nl|git (?:status|diff|log|show))\b"
)
_WORKED = re.compile(rb'"is_error": ?false|"exit_code": ?0|exited with code 0')


def request_for_a_retro(folder: str, client: str, payload: Json) -> str | None:
    path = payload.get("transcript_path")
    if payload.get("stop_hook_active") or payload.get("agent_id") or not os.path.isfile(str(path)):
        return None
    with files.SessionState(folder, payload["session_id"]) as state:
        if state.get("asked"):
            return None
        with open(str(path), "rb") as file:
            head = file.read(4096)
            file.seek(max(state.get("scanned", 0), os.fstat(file.fileno()).st_size - TAIL_BYTES))
            rows = file.read()
            state["scanned"] = file.tell()
        if not (_reached_a_milestone(rows, state) and _is_interactive(client, head, rows)):
            return None
        state["asked"] = True
    return REQUEST


def _reached_a_milestone(rows: bytes, state: Json) -> bool:
    """A commit that went through, or a command that worked after one had failed."""
    committing = looking = False
    for row in rows.split(b"\n"):
        if _CALL.search(row):
            committing, looking = bool(_COMMITS.search(row)), bool(_LOOKS.search(row))
        elif (b"xit" not in row and b"is_error" not in row) or (looking and not committing):
            continue
        elif _FAILED.search(row):
            committing, state["failed"] = False, True
        elif (committing or state.get("failed")) and _WORKED.search(row):
            return True
    return False


def _is_interactive(client: str, head: bytes, rows: bytes) -> bool:
    if client == "claude":
        recorded = re.findall(rb'"entrypoint": ?"([\w-]+)"', rows)
        entrypoint = os.environ.get("CLAUDE_CODE_ENTRYPOINT") or (
            recorded and recorded[-1].decode()
        )
        return entrypoint == "cli" or (entrypoint in _APPS and not _runs_under_claude_print())
    return bool(re.search(rb'"source": ?"(?:cli|vscode)"', head)) and not _runs_under_codex_exec()


def _runs_under_claude_print() -> bool:
    """A `claude -p` that is started from an app inherits its entrypoint. The apps stream their input."""
    if not (process := os.environ.get("CLAUDE_PID")):
        return False
    words = _parent_and_arguments(process)
    return words is None or not any(word.startswith("--input-format") for word in words)


def _runs_under_codex_exec() -> bool:
    """`codex exec resume` continues an interactive session, and its rollout does not say so."""
    process = str(os.getppid())
    for _ in range(6):
        if (words := _parent_and_arguments(process)) is None:
            return True  # With no way to tell, it is not known to be interactive.
        process, *argv = words or ["0"]
        if argv and os.path.basename(argv[0]).startswith("codex"):
            return not {"exec", "e"}.isdisjoint(argv)
    return False


def _parent_and_arguments(process: str) -> list[str] | None:
    import subprocess

    try:
        shown = subprocess.run(
            ["ps", "-ww", "-o", "ppid=,args=", "-p", process], capture_output=True, timeout=1
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(shown.stdout).split()
