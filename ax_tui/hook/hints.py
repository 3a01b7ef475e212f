"""Give a lesson's line when a call meets its error, once to each agent."""

from __future__ import annotations

from ax_tui.core.clients import HOOKS
from ax_tui.core.shell.parser import without_quoting
from ax_tui.hook import files
from ax_tui.hook.calls import MAX_COMMAND, by_place, step_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json


def due(folder: str, client: str, event: str, payload: Json) -> list[Json]:
    """The hints to give beside this result. They are noted as given."""
    met = _met(files.read_json(f"{folder}/hints.json") or {}, client, event, payload)
    if not met:
        return []
    # Sub-agents share their root's state and its half of a trial, but not its context.
    with files.SessionState(folder, payload["session_id"]) as state:
        given = state.setdefault("hinted", {}).setdefault(payload.get("agent_id") or "", [])
        hints = [
            hint
            for hint in met
            if hint["id"] not in given
            and (not hint["is_trial"] or hint["experiment"] in state.get("treated", ()))
        ]
        given.extend({hint["id"] for hint in hints})
    return hints


def _met(compiled: Json, client: str, event: str, payload: Json) -> list[Json]:
    step = step_of(HOOKS[client], payload)
    if len(step.text) > MAX_COMMAND:
        return []
    line = without_quoting(step.text)
    possible = [
        (hint, error)
        for hint in compiled.get("hints", ())
        if hint["client"] in (None, client)
        for error in hint["errors"]
        if any(all(word in line for word in words) for words in error["needles"])
    ]
    if not possible:
        return []
    from ax_tui.hook.results import Result

    result = Result(HOOKS[client], event, payload)
    possible = [(hint, error) for hint, error in possible if result.lines_with(error["signature"])]
    if not possible or compiled["denial_mark"] in result.text:
        return []
    parts = by_place(step, files.cwd_of(payload))
    met = {
        hint["experiment"]: hint
        for hint, error in possible
        for place, part in parts
        if place.is_in(hint["scope"])
        and result.is_error_of(error, part, step, hint["scope"] is not None)
    }
    return list(met.values())
