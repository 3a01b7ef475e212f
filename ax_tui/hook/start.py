"""Give a session or a sub-agent its lessons, once."""

from __future__ import annotations

from ax_tui.hook import files
from ax_tui.rules.places import Place
from ax_tui.rules.priming import prime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

_AGENTS_WITHOUT_GUIDANCE = ("Explore", "Plan")


def greet(folder: str, primer: Json, payload: Json, record: Json) -> str:
    source = payload.get("source")
    if not primer["lessons"]:
        return ""
    with files.SessionState(folder, record["session"]) as state:
        # A compaction may have dropped the lessons. A fork has them in the history that it copied.
        sent = [] if source == "compact" else state.get("sent", [])
        priming = prime(
            primer,
            Place(files.cwd_of(payload)),
            record["client"],
            record["profile"],
            already_sent=[each["experiment"] for each in primer["lessons"]]
            if source == "fork"
            else sent,
            reads_guidance=payload.get("agent_type") not in _AGENTS_WITHOUT_GUIDANCE,
        )
        state["sent"] = sent + [key for key, way in priming.reached.items() if way == "hook"]
    record["reached"] = priming.reached
    return priming.text
