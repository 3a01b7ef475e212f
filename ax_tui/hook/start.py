"""Give a session or a sub-agent its lessons, once."""

from __future__ import annotations

from ax_tui.core.clients import CLIENTS, HOOKS
from ax_tui.hook import files
from ax_tui.hook.caller import hook_code
from ax_tui.hook.loading import Start, read_start
from ax_tui.hook.priming import holds_text, prime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json


def greet(folder: str, primer: Json, payload: Json, record: Json) -> str:
    if not primer["lessons"]:
        return ""
    source, everything = payload.get("source"), [each["experiment"] for each in primer["lessons"]]
    forgets = HOOKS[record["client"]].forgets_at_resume
    with files.SessionState(folder, record["session"]) as state:
        # A compaction may have dropped the lessons. A resume that has them gets only new ones.
        is_forgotten = source == "compact" or (source == "resume" and forgets)
        offered = [] if is_forgotten else state.get("offered", [])
        state["offered"] = everything
    trials = [each for each in primer["lessons"] if each.get("trial")]
    priming = prime(
        primer,
        _start(primer, payload, record),
        already_sent=everything if source == "fork" else offered,
        withheld=_withheld(folder, record["client"], trials, payload),
        reads_guidance=payload.get("agent_type")
        not in CLIENTS[record["client"]].guidance.agents_without,
    )
    record["reached"] = priming.reached
    if trials and record["event"] == "SessionStart":
        from ax_tui.hook.trial_assignment import note_treated

        note_treated(folder, trials, priming.reached, payload)
    return "" if priming.text and _has_inherited(priming.text, payload, record) else priming.text


def _start(primer: Json, payload: Json, record: Json) -> Start:
    client = record["client"]
    folder, version = hook_code(client).beginning(payload, primer.get(f"{client}_version", ""))
    return Start(client, folder, record["profile"], version)


def _has_inherited(text: str, payload: Json, record: Json) -> bool:
    """A sub-agent may start with a copy of its parent's history, lessons and all."""
    if record["event"] != "SubagentStart" or not HOOKS[record["client"]].sub_agents_inherit:
        return False
    return holds_text(read_start(str(payload.get("transcript_path"))), text)


def _withheld(folder: str, client: str, trials: list[Json], payload: Json) -> set[int]:
    if not trials:
        return set()
    from ax_tui.hook.trial_assignment import withheld_from

    return withheld_from(folder, client, trials, payload)
