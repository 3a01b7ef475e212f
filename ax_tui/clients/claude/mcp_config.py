"""ax's MCP server in Claude Code's `.claude.json`: adding it, renewing it and taking it out."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path

from ax_tui.clients.setup.mcp_entry import NAME, Json, wanted_entry
from ax_tui.clients.setup.settings_file import SettingsFile, refusal
from ax_tui.clients.setup.worktrees import shared_folder
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS
from ax_tui.store.edits.edit import Edit, resolved
from ax_tui.store.edits.splices import Splice, is_made_by_ax


def config_path() -> Path:
    """A project's private servers are in the user's file too."""
    is_moved = os.environ.get(CLIENTS["claude"].profile_variable)
    return (paths.client_folder("claude") if is_moved else Path.home()) / ".claude.json"


def edit_for(checkout: Path | None, remove: bool, history: Sequence[Splice]) -> Edit | None:
    """The file is deleted only if `history` shows that ax made it."""
    path = resolved(config_path())
    is_own_file = is_made_by_ax(path, history) and not config_path().is_symlink()
    settings = SettingsFile.read(path)
    values = copy.deepcopy(settings.values)
    if checkout:
        project = _project_of(checkout)
        _set_server(path, values, ["projects", str(project)], remove)
        if resolved(checkout) != project:  # Claude Code never reads an entry for a worktree.
            _set_server(path, values, ["projects", str(resolved(checkout))], remove=True)
    else:
        _set_server(path, values, [], remove)
    if values == settings.values:
        return None
    return (
        settings.edit_to(values)
        if values or not is_own_file
        else Edit(path, settings.content, None)
    )


def _set_server(path: Path, values: Json, under: list[str], remove: bool) -> None:
    keys, tables = [*under, "mcpServers"], [values]
    for key in keys:
        tables.append(tables[-1].get(key, {}))
        if not isinstance(tables[-1], dict):
            raise refusal(path, f"{key!r} is not an object")
    value = wanted_entry(tables[-1].get(NAME), remove, {"type": "stdio"})
    if value == tables[-1].get(NAME):
        return
    for table, key in zip(tables[::-1], [NAME, *keys[::-1]], strict=True):
        if value:
            table[key] = value
        else:
            del table[key]
        value = table


def _project_of(checkout: Path) -> Path:
    """The folder under which Claude Code files a project's private servers."""
    shared = shared_folder(checkout)
    return (
        resolved(checkout) if shared is None else shared.parent if shared.name == ".git" else shared
    )
