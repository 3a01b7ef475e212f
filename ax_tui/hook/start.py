"""Give a session or a sub-agent its lessons, once."""

from __future__ import annotations

import json

from ax_tui.hook import files
from ax_tui.rules.places import Place
from ax_tui.rules.priming import prime, read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

_AGENTS_WITHOUT_GUIDANCE = ("Explore", "Plan")


def greet(folder: str, primer: Json, payload: Json, record: Json) -> str:
    if not primer["lessons"]:
        return ""
    source, everything = payload.get("source"), [each["experiment"] for each in primer["lessons"]]
    with files.SessionState(folder, record["session"]) as state:
        # A compaction may have dropped the lessons. A resume gets only those accepted since.
        offered = [] if source == "compact" else state.get("offered", [])
        state["offered"] = everything
    priming = prime(
        primer,
        Place(files.cwd_of(payload)),
        record["client"],
        record["profile"],
        already_sent=everything if source == "fork" else offered,
        reads_guidance=payload.get("agent_type") not in _AGENTS_WITHOUT_GUIDANCE,
    )
    record["reached"] = priming.reached
    return "" if priming.text and _has_inherited(priming.text, payload, record) else priming.text


def _has_inherited(text: str, payload: Json, record: Json) -> bool:
    """A Codex sub-agent usually starts with a copy of its parent's history, lessons and all."""
    if (record["client"], record["event"]) != ("codex", "SubagentStart"):
        return False
    history = read_start(str(payload.get("transcript_path")))
    return json.dumps(text, ensure_ascii=False)[1:-1].encode(errors="replace") in history
