"""Where to write skills and guidance, so that the clients that should load them do.

`checkout` is None for the user's own set-up.
"""

import os
from pathlib import Path

from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.setup.hiding import loss_from, planned_by
from ax_tui.clients.setup.starts import start_in, usual_starts
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.hook.loading import text_at
from ax_tui.store.edits.edit import Edit, append_entry, resolved
from ax_tui.store.edits.pending import Pending


def skill_folders(checkout: Path | None, clients: list[Client]) -> list[Path]:
    """One folder for each client, or one for several if they are linked."""
    if checkout:
        folders = [checkout / CLIENTS[client].skills.project_folders[0] for client in clients]
    else:
        folders = [paths.client_folder(client) for client in clients]
    return list(dict.fromkeys(resolved(folder / "skills") for folder in folders))


def guidance_files(
    checkout: Path | None,
    clients: list[Client],
    entry: str,
    earlier: list[Edit],
    only: Client | None = None,
) -> list[Path]:
    """As few files as it takes for the clients to load an entry, after the `earlier` edits.

    A client gets none if each of its files would hide other guidance, lie past its limit, or show
    the others what is `only` for it.
    """
    others = [client for client in paths.present_clients() if only not in (None, client)]
    chosen: list[Edit] = []

    def reach(client: Client, edits: list[Edit]) -> int:
        planned, words = planned_by([*earlier, *edits]), b" ".join(entry.encode().split())
        return sum(words in text_at(start, planned) for start in usual_starts(checkout, client))

    # A client that leaves no choice of file comes first, as the others may read that one too.
    for client in sorted(clients, key=lambda each: not CLIENTS[each].guidance.is_one_per_folder):
        best = chosen
        for file in candidates(checkout, client):
            if reach(client, best) == len(usual_starts(checkout, client)):
                break
            edits = [*chosen, append_entry(file, Pending(earlier).content(file), entry)]
            if (
                reach(client, edits) > reach(client, best)
                and not any(reach(each, edits) for each in others)
                and not loss_from(edits, checkout, earlier)
            ):
                best = edits
        chosen = best
    return [edit.path for edit in chosen]


def point_to(pending: Pending, checkout: Path, clients: list[Client], name: str, line: str) -> None:
    """Add a line for each client whose guidance does not name this file yet. `{}` is the way to it."""
    planned, wanted = planned_by(pending.edits), name.lower().encode()
    unaware = [
        client
        for client in clients
        if wanted not in text_at(start_in(checkout, client), planned).lower()
    ]
    for file in guidance_files(checkout, unaware, line.format(name), pending.edits):
        if wanted not in (pending.content(file) or b"").lower():
            pending.append(file, line.format(os.path.relpath(checkout / name, file.parent)))


def candidates(checkout: Path | None, client: Client) -> list[Path]:
    """The files in which ax may put a client's entry, the best first."""
    files = setup_of(client).guidance_candidates(checkout, start_in(checkout, client))
    return [resolved(file) for file in files]
