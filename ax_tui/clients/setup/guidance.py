"""The guidance files that sessions in a checkout are given."""

import re
from collections.abc import Iterator
from pathlib import Path

from ax_tui.clients.setup.worktrees import main_checkout
from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.documents import MAX_BYTES, as_text, text_of
from ax_tui.core.paths import Client
from ax_tui.hook.loading import Guide, Start, guides_at


def guidance_files(checkout: str | None) -> list[Path]:
    """Each file that some client loads, in whole or in part, without its symlinks."""
    return list(guidance_texts(checkout))


def guidance_texts(checkout: str | None, client: str = "") -> dict[Path, str]:
    """As much of each file as this client loads, or else any. A rule for some paths counts."""
    found: dict[Path, bytes] = {}
    for guide in _guides(checkout, [client] if client else paths.clients_in_view()):
        given = guide.content if guide.why == "paths" else guide.loaded
        if len(given) > len(found.get(Path(guide.path), b"")):
            found[Path(guide.path)] = given
    return {path: as_text(content[:MAX_BYTES], path) for path, content in found.items()}


def memory_texts(checkout: str | None, client: str = "", shared: bool = True) -> dict[Path, str]:
    """What the clients have noted for themselves. `shared` notes come from every project."""
    project = checkout and re.sub(r"[^A-Za-z0-9]", "-", str(main_checkout(Path(checkout))))
    return {
        file: text_of(file)
        for name, record in CLIENTS.items()
        for pattern in record.guidance.memory_files
        if client in ("", name) and (project if "{}" in pattern else shared)
        for file in sorted(paths.client_folder(name).glob(pattern.format(project)))
    }


def _guides(checkout: str | None, clients: list[Client]) -> Iterator[Guide]:
    for client in clients:
        yield from guides_at(Start(client, checkout, str(paths.client_folder(client))))
