"""Where to write a skill, so that the clients that should list it do.

`checkout` is None for the user's own set-up.
"""

from collections.abc import Collection, Iterable
from itertools import product
from pathlib import Path

from ax_tui.clients.setup.base import setup_of
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.store.edits.edit import resolved


def skill_homes(checkout: Path | None, client: Client) -> list[Path]:
    """The folders whose `skills` it reads, the usual one first."""
    if checkout:
        return [checkout / name for name in CLIENTS[client].skills.project_folders]
    return setup_of(client).user_skill_homes(paths.client_folder(client), CLIENTS[client].skills)


def folders_read(checkout: Path | None, clients: Iterable[Client]) -> list[Path]:
    """The folders of skills that any of them reads, without symlinks."""
    homes = (home for client in clients for home in skill_homes(checkout, client))
    return list(dict.fromkeys(resolved(home / "skills") for home in homes))


def skill_folders(
    checkout: Path | None, clients: list[Client], avoid: Collection[Path] = ()
) -> list[Path]:
    """As few as serve them all. A client that reads only folders to `avoid` gets none."""
    choices = (
        [folder for folder in folders_read(checkout, [client]) if folder not in avoid]
        for client in clients
    )
    picked = min(product(*filter(None, choices)), key=lambda folders: len(set(folders)))
    return list(dict.fromkeys(picked))


def lists_one_of(files: Iterable[Path], checkout: Path | None, client: Client) -> bool:
    """Whether one of these files is in a skill that it reads."""
    folders = folders_read(checkout, [client])
    return any(
        resolved(folder / file.parent.name / file.name) == file
        for file in files
        for folder in folders
    )
