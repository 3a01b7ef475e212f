"""Give a session or a sub-agent its lessons, once."""

from __future__ import annotations

from ax_tui.hook import files
from ax_tui.rules.places import Place
from ax_tui.rules.priming import AGENTS_WITHOUT_GUIDANCE, holds_text, prime, read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json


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
        withheld=_withheld(folder, primer, payload),
        reads_guidance=payload.get("agent_type") not in AGENTS_WITHOUT_GUIDANCE,
    )
    record["reached"] = priming.reached
    return "" if priming.text and _has_inherited(priming.text, payload, record) else priming.text


def _has_inherited(text: str, payload: Json, record: Json) -> bool:
    """A Codex sub-agent usually starts with a copy of its parent's history, lessons and all."""
    if (record["client"], record["event"]) != ("codex", "SubagentStart"):
        return False
    return holds_text(read_start(str(payload.get("transcript_path"))), text)


def _withheld(folder: str, primer: Json, payload: Json) -> set[int]:
    if not (trials := [each for each in primer["lessons"] if each.get("trial")]):
        return set()
    from ax_tui.hook.arms import withheld_from

    return withheld_from(folder, trials, payload)
