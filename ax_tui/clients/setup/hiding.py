"""Whether some edits would cost a session guidance that it loads today."""

from collections.abc import Iterator
from pathlib import Path

from ax_tui.clients.setup.base import setup_of
from ax_tui.clients.setup.serving import protected_clients
from ax_tui.clients.setup.starts import start_in, usual_starts
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client, tilde
from ax_tui.hook.loading import Guide, Start, guides_at
from ax_tui.store.edits.edit import Edit


def planned_by(edits: list[Edit]) -> dict[str, bytes | None]:
    return {str(edit.path): edit.after for edit in edits}


def loss_from(edits: list[Edit], checkout: Path | None, earlier: list[Edit]) -> str:
    """What would be hidden, or pushed past a client's limit, and from whom. Empty if nothing is."""
    for client, file in _losses(edits, checkout, earlier):
        return f"{CLIENTS[client].title} would stop loading some of {tilde(file)}"
    return ""


def _losses(
    edits: list[Edit], checkout: Path | None, earlier: list[Edit]
) -> Iterator[tuple[Client, Path]]:
    before, after = planned_by(earlier), planned_by([*earlier, *edits])
    for client in protected_clients(checkout):
        for start in every_start(checkout, client):
            had = {guide.path: guide for guide in guides_at(start, before) if guide.loaded.strip()}
            for guide in guides_at(start, after):
                if guide.path in had and guide.why != "copy" and _is_less(guide, had[guide.path]):
                    yield client, Path(guide.path)


def hidden_by(file: Path, checkout: Path | None) -> str:
    """What would be hidden if this file were created, and from whom. Empty if nothing would."""
    return "" if file.exists() else loss_from([Edit(file, None, b"")], checkout, [])


def file_to_link_to(file: Path, checkout: Path | None) -> Path | None:
    """The neighbour that a new file would hide, if that is all: a link to it would hide nothing."""
    hidden = {each for _, each in _losses([Edit(file, None, b"")], checkout, [])}
    return hidden.pop() if [each.parent for each in hidden] == [file.parent] else None


def _is_less(now: Guide, before: Guide) -> bool:
    unread_now, unread_before = (guide.content[len(guide.loaded) :] for guide in (now, before))
    return len(unread_now.strip()) > len(unread_before.strip()) and not now.loaded.startswith(
        before.loaded.rstrip()
    )


def every_start(checkout: Path | None, client: Client) -> list[Start]:
    """The usual ones, and the folders whose own guidance competes with that above them."""
    folders = setup_of(client).competing_folders(checkout) if checkout else []
    return usual_starts(checkout, client) + [start_in(folder, client) for folder in folders]
