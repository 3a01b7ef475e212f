"""Stop a mistaken call before it runs, and give way if the agent insists."""

from __future__ import annotations

import os
from zlib import crc32

from ax_tui.core.checks.matcher import Step, Watch
from ax_tui.core.clients import HOOKS
from ax_tui.core.shell.parser import without_quoting
from ax_tui.hook import files
from ax_tui.hook.calls import MAX_COMMAND, by_place, step_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

MAX_DENIALS = 3


def judge(folder: str, client: str, payload: Json) -> str | None:
    """The reason to deny this call, if there is one."""
    guards = (files.read_json(f"{folder}/guards.json") or {}).get("guards", ())
    guards = [guard for guard in guards if guard.get("client") in (None, client)]
    step, cwd = step_of(HOOKS[client], payload), files.cwd_of(payload)
    line = without_quoting(step.text)
    relevant = [g for g in guards if any(all(w in line for w in words) for words in g["needles"])]
    if not relevant or len(step.text) > MAX_COMMAND:
        return None
    parts = by_place(step, cwd)
    applicable = [(g, *part) for g in relevant for part in parts if part[0].is_in(g["scope"])]
    if not applicable:
        return None
    # Sub-agents share their root's state: one may edit, and another commit.
    with files.SessionState(folder, payload["session_id"]) as state:
        owed, staged = dict(state.get("owed", {})), dict(state.get("staged", {}))
        reasons = {}
        for guard, place, part in applicable:
            key = guard["id"]
            # What is owed in one checkout is not owed in another.
            debt = f"{key}:{crc32(os.fsencode(place.root)) if place.git_folder else ''}"
            watch = Watch(
                guard["check"],
                owed.get(debt, 0),
                staged=staged.get(debt, ""),
                rests_on_an_error=guard.get("rests_on_an_error", False),
                is_scoped=guard["scope"] is not None,
                stand_ins=guard.get("stand_ins", {}).get(place.common_folder or place.root, ()),
            )
            applies, is_mistake = watch.see(part)
            # Each agent has its own record, as only the one that was denied has read the reason.
            record = f"{key}:{payload.get('agent_id') or ''}"
            if is_mistake and not _insists(state, record, step, payload):
                reasons[key] = _reason(guard, watch)
            elif applies and not is_mistake and key not in reasons:
                # It took the advice, so a later slip is a new one.
                state.get("denied", {}).pop(record, None)
            owed[debt], staged[debt] = watch.owed, watch.staged
        if reasons:
            return "\n".join(reasons.values())
        state["owed"] = {key: value for key, value in owed.items() if value}
        state["staged"] = {key: value for key, value in staged.items() if value}
    return None


def _reason(guard: Json, watch: Watch) -> str:
    missing = ", ".join(f"`{name}`" for name in watch.missing if name)
    return str(guard["reason"]) + (f" Not run since the last edit: {missing}." if missing else "")


def _insists(state: Json, record: str, step: Step, payload: Json) -> bool:
    """The same call again, or one denial too many. Otherwise this denial is noted."""
    denied = state.setdefault("denied", {}).setdefault(record, {})
    checksum, call = (
        str(crc32(step.text.strip().encode(errors="replace"))),
        payload.get("tool_use_id"),
    )
    if checksum in denied:
        # Hooks that are installed for both the user and the project see each call twice.
        return call is None or denied[checksum] != call
    if len(denied) >= MAX_DENIALS:
        return True
    denied[checksum] = call
    return False
