"""Give a session or a sub-agent its lessons, once."""

from __future__ import annotations

import os

from ax_tui.core.places import Place
from ax_tui.hook import files
from ax_tui.hook.caller import claude_version
from ax_tui.hook.loading import AGENTS_WITHOUT_GUIDANCE, Start, read_start
from ax_tui.hook.priming import holds_text, prime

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
        _start(primer, payload, record),
        already_sent=everything if source == "fork" else offered,
        withheld=_withheld(folder, primer, payload),
        reads_guidance=payload.get("agent_type") not in AGENTS_WITHOUT_GUIDANCE,
    )
    record["reached"] = priming.reached
    return "" if priming.text and _has_inherited(priming.text, payload, record) else priming.text


def _start(primer: Json, payload: Json, record: Json) -> Start:
    folder, version = files.cwd_of(payload), ""
    if record["client"] == "claude":
        version = claude_version(payload, primer.get("claude_version", ""))
        # Its `cwd` follows the agent's `cd`, but guidance comes from where it was started.
        began = os.environ.get("CLAUDE_PROJECT_DIR")
        folder = began if began and Place(began).root == Place(folder).root else folder
    return Start(record["client"], folder, record["profile"], version)


def _has_inherited(text: str, payload: Json, record: Json) -> bool:
    """A Codex sub-agent usually starts with a copy of its parent's history, lessons and all."""
    if (record["client"], record["event"]) != ("codex", "SubagentStart"):
        return False
    return holds_text(read_start(str(payload.get("transcript_path"))), text)


def _withheld(folder: str, primer: Json, payload: Json) -> set[int]:
    if not (trials := [each for each in primer["lessons"] if each.get("trial")]):
        return set()
    from ax_tui.hook.trial_assignment import withheld_from

    return withheld_from(folder, trials, payload)
