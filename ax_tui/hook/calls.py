"""The tool call in a hook's payload, as a check sees it."""

from __future__ import annotations

import os

from ax_tui.core.checks.doubts import folder_of
from ax_tui.core.checks.matcher import Step
from ax_tui.core.clients import Hooks
from ax_tui.core.places import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

MAX_COMMAND = 100_000
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def step_of(hooks: Hooks, payload: Json) -> Step:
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


def by_place(step: Step, cwd: str) -> list[tuple[Place, Step]]:
    """A line may `cd` into another repository, and an edit may name a file in one."""
    folders = {command: folder_of(command, step.arguments) for command in step.commands}
    named = set(folders.values()) or {os.path.dirname(p) for p in step.paths[:1]} or {""}
    paths = {each: os.path.realpath(os.path.join(cwd, os.path.expanduser(each))) for each in named}
    places = {folder: Place(path) for folder, path in paths.items()}
    parts = []
    for place in {place.root: place for place in places.values()}.values():
        part = step.narrowed_to([c for c in folders if places[folders[c]].root == place.root])
        part.branch = place.branch
        part.is_at_top = lambda command: paths[folders[command]] == places[folders[command]].root
        parts.append((place, part))
    return parts
