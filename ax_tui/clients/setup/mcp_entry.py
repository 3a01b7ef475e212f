"""The entry by which a client starts ax's MCP server."""

import os
import sys
from typing import Any

from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS, TRANSCRIPT_VARIABLES
from ax_tui.core.places import profile_of

NAME = "ax"
Json = dict[str, Any]


def wanted_entry(current: object, remove: bool, own: Json) -> object:
    """What should stand in place of the `current` one, with the client's `own` keys."""
    if current is not None and not (
        isinstance(current, dict) and "ax_tui" in str(current.get("args"))
    ):
        return current
    if remove:
        return None
    # Codex gives a server few of its own variables.
    moved = {
        CLIENTS[client].profile_variable: CLIENTS[client].variable_for(profile_of(client))
        for client in paths.clients_in_view()
    }
    env = {name: folder for name, folder in moved.items() if os.environ.get(name)}
    env |= {name: os.environ[name] for name in TRANSCRIPT_VARIABLES if os.environ.get(name)}
    env |= {"AX_DATA_DIR": str(paths.data_folder()), "AX_CONFIG_FILE": str(paths.config_file())}
    known: Json = current or {}
    start = {"command": sys.executable, "args": ["-P", "-m", "ax_tui", "mcp"]}
    return (
        known
        | own
        | start
        | {"env": (theirs if isinstance(theirs := known.get("env"), dict) else {}) | env}
    )
