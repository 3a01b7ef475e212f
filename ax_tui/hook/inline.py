"""In `inline` mode, ask for a retro in the conversation: once, and only with a person there.

A blocked stop replaces the answer that a script or a parent agent would receive.
"""

from __future__ import annotations

import os
import re

from ax_tui.hook import files
from ax_tui.hook.caller import hook_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.caller import HookCode
    from ax_tui.hook.files import Json

TAIL_BYTES = 1 << 19
REQUEST = (
    "ax asks for a short retro of this session. Use no tools. Reply with only a fenced JSON object with "
    'the keys "tried", "worked", "failed" and "next", each a list of specific one-line items. '
    '"next" is for instructions that would help a later session in this repository.'
)
_COMMAND = rb'(?:command|cmd)\\?"?: ?\\?"'
_COMMITS = re.compile(rb"(?:%s|&& |; |\\n)git (?:-C \S+ )?commit" % _COMMAND)
_LOOKS = re.compile(
    _COMMAND + rb"(?:cat|ls|rg|grep|find|sed|head|tail|which|nl|git (?:status|diff|log|show))\b"
)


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
        code = hook_code(client)
        if not (_reached_a_milestone(code, rows, state) and code.is_interactive(head, rows)):
            return None
        state["asked"] = True
    return REQUEST


def _reached_a_milestone(code: HookCode, rows: bytes, state: Json) -> bool:
    """A commit that went through, or a command that worked after one had failed."""
    call, failed, worked = map(re.compile, (code.CALL, code.FAILED, code.WORKED))
    committing = looking = False
    for row in rows.split(b"\n"):
        if call.search(row):
            committing, looking = bool(_COMMITS.search(row)), bool(_LOOKS.search(row))
        elif not any(word in row for word in code.RESULT_WORDS) or (looking and not committing):
            continue
        elif failed.search(row):
            committing, state["failed"] = False, True
        elif (committing or state.get("failed")) and worked.search(row):
            return True
    return False
