"""ax's hooks in a client's settings: adding them, finding them, and taking them out."""

import copy
import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from ax_tui.clients.setup.settings_file import SettingsFile, refusal
from ax_tui.core import paths
from ax_tui.core.clients import HOOKS
from ax_tui.core.paths import Client
from ax_tui.store.ledger import installations

LAUNCHER = "ax-hook.sh"
Json = dict[str, Any]
_COMMAND_KEYS = dict.fromkeys(each.command_key for each in HOOKS.values())
_UNGROUPED_KEYS = {each.command_key for each in HOOKS.values() if not each.is_grouped}


class Registered(Struct, frozen=True):
    """A hook and its position, by which Codex remembers that it is trusted.

    `event` is the client's own name for it. One that is in no group has no `hook_index`.
    """

    event: str
    group_index: int
    hook_index: int | None
    matcher: str | None
    hook: Json


def settings_path(client: Client, checkout: Path | None) -> Path:
    if checkout is None:
        return paths.client_folder(client) / HOOKS[client].user_file
    return checkout / HOOKS[client].project_file


def read_settings(client: Client, path: Path) -> SettingsFile:
    return SettingsFile.read(path, HOOKS[client].allows_comments)


def are_installed() -> bool:
    return installations.any_exists()


def launcher_path() -> Path:
    return paths.data_folder() / LAUNCHER


def launcher_text() -> str:
    values = {
        "@DATA@": paths.data_folder(),
        "@CONFIG@": paths.config_file(),
        "@PYTHON@": sys.executable,
        "@LIBRARY@": Path(paths.__file__).parents[2],
    }
    text = (paths.shipped("hooks") / LAUNCHER).read_text(encoding="utf-8")
    borrowed = [client for client, hooks in HOOKS.items() if hooks.are_borrowed]
    signs = (
        name for each in HOOKS if each not in borrowed for name in HOOKS[each].project_variables
    )
    text = text.replace("@BORROWER@", "".join(f"${{{name}:-}}" for name in signs))
    text = text.replace("@BORROWED@", " | ".join(f"{client}:?*" for client in borrowed))
    for name, value in values.items():
        text = text.replace(name, shlex.quote(str(value)))
    return text


def write_launcher() -> None:
    (paths.data_folder() / "fired").mkdir(mode=0o700, exist_ok=True)
    (paths.data_folder() / "launcher-fault").unlink(missing_ok=True)
    paths.write_private(launcher_path(), launcher_text().encode(errors="surrogateescape"))


def definitions(client: Client) -> dict[str, Json]:
    """The entry to register for each event, by ax's name. `|| true` covers a launcher that has gone."""
    groups, hooks = {}, HOOKS[client]
    # Only a shell hides an error in a result that passes. A failure is heard of from any tool.
    tools = {
        "PreToolUse": (*hooks.shell_tools, *hooks.patch_tools, *hooks.file_tools),
        "PostToolUse": hooks.shell_tools,
    }
    for event, own in json.loads((paths.shipped("hooks") / "hooks.json").read_bytes()).items():
        if event.startswith("PostToolUse") and event not in hooks.result_events:
            continue
        if hooks.event_names and event not in dict(hooks.event_names):
            continue
        command = f"sh {shlex.quote(str(launcher_path()))} {client} {event} 2>/dev/null || true"
        matcher = {"matcher": "|".join(tools[event])} if event in tools else {}
        timeout = own["timeout"] * hooks.timeout_units_per_second
        hook = {"type": "command", hooks.command_key: command, hooks.timeout_key: timeout}
        groups[event] = matcher | ({"hooks": [hook]} if hooks.is_grouped else hook)
    return groups


def command_of(hook: Json) -> str:
    return next((str(hook[key]) for key in _COMMAND_KEYS if key in hook), "")


def is_own(hook: Json) -> bool:
    return f"/{LAUNCHER}" in command_of(hook)


def missing_events(settings: SettingsFile, client: Client) -> list[str]:
    present = {hook.event for hook in registered(settings)}
    return [event for event in definitions(client) if HOOKS[client].name_of(event) not in present]


def launcher_of(hook: Json) -> str:
    """The file that one of ax's hooks starts. Each copy of ax has its own."""
    try:
        words = shlex.split(command_of(hook))
    except ValueError:
        return ""
    return next((word for word in words if word.endswith(f"/{LAUNCHER}")), "")


def registered(settings: SettingsFile) -> Iterator[Registered]:
    return (hook for hook in every_hook(settings) if is_own(hook.hook))


def every_hook(settings: SettingsFile) -> Iterator[Registered]:
    events = settings.values.get("hooks", {})
    if not isinstance(events, dict):
        raise refusal(settings.path, '"hooks" is not an object')
    for event, groups in events.items():
        for group_index, group in enumerate(groups if isinstance(groups, list) else ()):
            if not isinstance(group, dict):
                continue
            hooks = group.get("hooks")
            if hooks is None and not _UNGROUPED_KEYS.isdisjoint(group):
                yield Registered(event, group_index, None, group.get("matcher"), group)
            for hook_index, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if isinstance(hook, dict):
                    yield Registered(event, group_index, hook_index, group.get("matcher"), hook)


def with_hooks(settings: SettingsFile, client: Client) -> Json:
    """The settings with ax's hooks in them.

    Only ever appends, or renews ax's own entry in place, so that no other hook moves.
    """
    present = {hook.event: hook for hook in registered(settings)}
    values = copy.deepcopy(settings.values)
    for key, value in HOOKS[client].required_settings:
        values.setdefault(key, value)
    for common_name, group in definitions(client).items():
        event = HOOKS[client].name_of(common_name)
        groups = values.setdefault("hooks", {}).setdefault(event, [])
        if not isinstance(groups, list):
            raise refusal(settings.path, f'"hooks.{event}" is not a list')
        if not (own := present.get(event)):
            groups.append(group)
        elif _is_alone(own, groups):
            groups[own.group_index] = group
        else:
            groups[own.group_index]["hooks"][own.hook_index] = group.get("hooks", [group])[0]
    return values


def without_hooks(settings: SettingsFile) -> Json:
    values = copy.deepcopy(settings.values)
    for own in reversed(list(registered(settings))):
        groups = values["hooks"][own.event]
        if _is_alone(own, groups):
            del groups[own.group_index]
        else:
            del groups[own.group_index]["hooks"][own.hook_index]
        if not groups:
            del values["hooks"][own.event]
        if not values["hooks"]:
            del values["hooks"]
    return values


def _is_alone(hook: Registered, groups: list[Json]) -> bool:
    return hook.hook_index is None or len(groups[hook.group_index]["hooks"]) == 1
