"""The settings by which a client runs none of ax's hooks."""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ax_tui.clients.setup import worktrees
from ax_tui.clients.setup.settings_file import SettingsFile, refusal
from ax_tui.core import paths
from ax_tui.core.paths import Client
from ax_tui.store.edits.edit import content_of

# Where an administrator's settings are.
MANAGED = {
    "claude": Path(
        "/Library/Application Support/ClaudeCode"
        if sys.platform == "darwin"
        else "/etc/claude-code"
    ),
    "codex": Path("/etc/codex"),
}

# A file, a setting as it is written there, and whether it switches the hooks off.
Switch = tuple[Path, str, bool]


def switched_off(client: Client, root: Path, folder: Path) -> tuple[Path, str] | None:
    """The file and the setting that do it, for a session that starts in this folder of `root`."""
    switches = _of_claude(root, folder) if client == "claude" else _of_codex(root, folder)
    file, setting, is_off = [(root, "", False), *switches][-1]
    return (file, setting) if is_off else None


def _of_claude(root: Path, folder: Path) -> Iterator[Switch]:
    """A project's `false` does not undo the user's `true`."""
    managed = [
        MANAGED["claude"] / "managed-settings.json",
        *sorted(MANAGED["claude"].glob("managed-settings.d/*.json")),
    ]
    places = dict.fromkeys([root, folder])
    files = [
        paths.client_folder("claude") / "settings.json",
        *(place / ".claude/settings.json" for place in places),
        *(
            path / ".claude/settings.local.json"
            for path in (worktrees.main_checkout(root), *places)
        ),
    ]
    for file in (*files, *managed):
        if SettingsFile.read(file).values.get("disableAllHooks") is True:
            yield file, "disableAllHooks", True
    for file in managed:
        if SettingsFile.read(file).values.get("allowManagedHooksOnly") is True:
            yield file, "allowManagedHooksOnly", True


def _of_codex(root: Path, folder: Path) -> Iterator[Switch]:
    """The weakest first."""
    below = [path for path in (*reversed(folder.parents), folder) if path.is_relative_to(root)]
    for file in (
        MANAGED["codex"] / "config.toml",
        paths.client_folder("codex") / "config.toml",
        *(path / ".codex/config.toml" for path in below),
        MANAGED["codex"] / "managed_config.toml",
        MANAGED["codex"] / "requirements.toml",
    ):
        features = _toml(file).get("features")
        for name in ("codex_hooks", "hooks") if isinstance(features, dict) else ():
            if features and isinstance(value := features.get(name), bool):
                yield file, f"[features] {name} = false", not value


def _toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((content_of(file) or b"").decode("utf-8-sig"))
    except ValueError as error:
        raise refusal(file, f"it is not valid UTF-8 TOML ({error})") from None
