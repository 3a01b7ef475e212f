"""Handle one hook event: answer at once, and leave the rest to the worker."""

from __future__ import annotations

import json
import os
import sys

from ax_tui.core import faults, utf8
from ax_tui.core.clients import HOOKS
from ax_tui.hook import files
from ax_tui.hook.caller import is_another_agent
from ax_tui.hook.dialect import dialect_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

_SPOOLED = ("SessionStart", "SubagentStart", "Stop", "SubagentStop", "SessionEnd")
MAX_PAYLOAD_BYTES = 16 << 20
RECENT_EVENTS = 32


def main() -> None:
    folder = os.environ["AX_DATA_DIR"]
    try:
        client, event = sys.argv[2:4]
        payload = client in HOOKS and _payload(client, event)
        if payload and not is_another_agent(client, payload) and not _is_a_repeat(folder, payload):
            _handle(folder, client, event, payload)
    except Exception as error:  # noqa: BLE001  # Nothing may reach the agent.
        faults.log(folder, "hook", faults.locate(error))
    os._exit(0)  # Tidying up the interpreter would cost more than the hook did.


def _payload(client: str, event: str) -> Json | None:
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES)
    while sys.stdin.buffer.read(1 << 20):  # The client must not meet a closed pipe.
        data = b""
    try:
        payload = json.loads(utf8.mended(data))
    except (ValueError, RecursionError):
        return None
    if not isinstance(payload, dict):
        return None
    common = dialect_of(client).in_common_form(event, payload)
    return common if isinstance(common.get("session_id"), str) else None


def _is_a_repeat(folder: str, payload: Json) -> bool:
    """Hooks that are installed for both the user and the project hear each event twice."""
    if (event_id := payload.get("event_id")) is None:
        return False
    with files.SessionState(folder, payload["session_id"]) as state:
        heard = state.get("heard", [])
        state["heard"] = [*heard[-RECENT_EVENTS:], event_id]
    return event_id in heard


def _handle(folder: str, client: str, event: str, payload: Json) -> None:
    if event == "PreToolUse":
        from ax_tui.hook.guard import judge

        if reason := judge(folder, client, payload):
            _print(dialect_of(client).denial(reason))
        return
    if event in HOOKS[client].result_events:
        _hint(folder, client, event, payload)
        return
    # Claude Code also reports a compaction as a sub-agent, of no type.
    if event not in _SPOOLED or (event == "SubagentStop" and payload.get("agent_type") == ""):
        return
    from ax_tui.hook import spool

    record = spool.record_of(client, event, payload)
    try:
        _converse(folder, payload, record)
    finally:
        spool.append(folder, record)
        if event != "SubagentStart":
            spool.wake_worker(folder)


def _hint(folder: str, client: str, event: str, payload: Json) -> None:
    from ax_tui.hook.hints import due

    if hints := due(folder, client, event, payload):
        from ax_tui.hook import spool

        text = "\n".join({hint["id"]: hint["text"] for hint in hints}.values())
        _print(dialect_of(client).context(event, text))
        reached = {hint["experiment"]: "hint" for hint in hints}
        spool.append(folder, spool.record_of(client, event, payload) | {"reached": reached})


def _converse(folder: str, payload: Json, record: Json) -> None:
    """Say whatever this event calls for, and note it in the record."""
    event = record["event"]
    if event == "SessionEnd" or not (primer := files.read_json(f"{folder}/primer.json")):
        return
    if event in ("SessionStart", "SubagentStart"):
        from ax_tui.hook.start import greet

        if text := greet(folder, primer, payload, record):
            _print(dialect_of(record["client"]).context(event, text))
    elif event == "Stop" and primer["inline"]:
        from ax_tui.hook.inline import request_for_a_retro

        if request := request_for_a_retro(folder, record["client"], payload):
            record["asked"] = True
            _print({"decision": "block", "reason": request})


def _print(answer: Json) -> None:
    print(json.dumps(answer), flush=True)
