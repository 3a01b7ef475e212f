"""Stop a mistaken call before it runs, and give way if the agent insists."""

from __future__ import annotations

import os
from zlib import crc32

from ax_tui.core.checks.matcher import Step, Watch
from ax_tui.core.clients import HOOKS, Hooks
from ax_tui.core.places import Place
from ax_tui.core.shell.parser import without_quoting
from ax_tui.hook import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

MAX_DENIALS = 3
MAX_COMMAND = 100_000
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def judge(folder: str, client: str, payload: Json) -> str | None:
    """The reason to deny this call, if there is one."""
    guards = (files.read_json(f"{folder}/guards.json") or {}).get("guards", ())
    guards = [guard for guard in guards if guard.get("client") in (None, client)]
    step, cwd = _step(HOOKS[client], payload), files.cwd_of(payload)
    line = without_quoting(step.text)
    relevant = [g for g in guards if any(all(w in line for w in words) for words in g["needles"])]
    if not relevant or len(step.text) > MAX_COMMAND:
        return None
    parts = _by_place(step, cwd)
    applicable = [(g, part) for g in relevant for place, part in parts if place.is_in(g["scope"])]
    if not applicable:
        return None
    # Sub-agents share their root's state: one may edit, and another commit.
    with files.SessionState(folder, payload["session_id"]) as state:
        owed = dict(state.get("owed", {}))
        for guard, part in applicable:
            watch = Watch(guard["check"], owed.get(guard["id"], False))
            applies, is_mistake = watch.see(part)
            # Each agent has its own record, as only the one that was denied has read the reason.
            record = f"{guard['id']}:{payload.get('agent_id') or ''}"
            if is_mistake and not _insists(state, record, step, payload):
                return str(guard["reason"])
            if applies and not is_mistake:  # It took the advice, so a later slip is a new one.
                state.get("denied", {}).pop(record, None)
            owed[guard["id"]] = watch.owed
        state["owed"] = {key: True for key, value in owed.items() if value}
    return None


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


def _step(hooks: Hooks, payload: Json) -> Step:
    name, given = str(payload.get("tool_name")), payload.get("tool_input")
    given = given if isinstance(given, dict) else {}
    command = str(given.get("command", ""))
    if name in hooks.shell_tools:
        return Step("shell", command, name=name, arguments=given)
    if name in hooks.patch_tools:
        paths = [
            line.partition(": ")[2]
            for line in command.splitlines()
            if line.startswith(_PATCH_HEADERS)
        ]
    else:
        paths = [str(given[key]) for key in hooks.path_arguments if key in given]
    return Step(
        "edit" if paths else "other", "\n".join(paths), name=name, arguments=given, paths=paths
    )


def _by_place(step: Step, cwd: str) -> list[tuple[Place, Step]]:
    """A line may `cd` into another repository, and an edit may name a file in one."""
    folders = (
        [command.folder for command in step.commands]
        or [os.path.dirname(p) for p in step.paths[:1]]
        or [""]
    )
    places = {
        folder: Place(os.path.join(cwd, os.path.expanduser(folder))) for folder in set(folders)
    }
    parts = []
    for place in {place.root: place for place in places.values()}.values():
        commands = [
            command for command in step.commands if places[command.folder].root == place.root
        ]
        part = Step(
            step.tool,
            step.text,
            name=step.name,
            arguments=step.arguments,
            paths=step.paths,
            branch=place.branch,
            commands=commands,
        )
        parts.append((place, part))
    return parts
