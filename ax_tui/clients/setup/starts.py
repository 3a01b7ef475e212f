"""Where the user's sessions begin, and with which version of their client."""

import os
from pathlib import Path

from ax_tui.core import paths
from ax_tui.core.paths import Client
from ax_tui.hook.loading import Start
from ax_tui.store.graph import session_places, sessions

MAX_FOLDERS = 20


def start_in(folder: Path | None, client: Client) -> Start:
    version = sessions.latest_version(client)
    return Start(client, str(folder) if folder else None, str(paths.client_folder(client)), version)


def usual_starts(checkout: Path | None, client: Client) -> list[Start]:
    """The checkout itself, and then the subfolders in which sessions have lately begun."""
    root = start_in(checkout, client)
    folders = session_places.recent_subfolders(root.folder, client, MAX_FOLDERS)
    inner = (
        Start(client, folder, root.profile, root.version)
        for folder in folders
        if os.path.isdir(folder)
    )
    return [root, *inner]
