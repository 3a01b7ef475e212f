"""The skills that ax ships, as edits that install, renew and remove them."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ax_tui.clients.setup.installed_skills import SHIPPED_MARK
from ax_tui.clients.setup.skill_places import folders_read, skill_folders, skill_homes
from ax_tui.core import utf8
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client, clients_in_view, present_clients, tilde
from ax_tui.hook.loading import read_start
from ax_tui.store.edits.edit import Edit, content_of, resolved
from ax_tui.store.edits.splices import digest

SOURCES = sorted((Path(__file__).parent / "skills").glob("*/SKILL.md"))
_SEAL = re.compile(rb"\n%s\w+ -->\n\Z" % SHIPPED_MARK.encode())


def skill_edits(
    checkout: Path | None, clients: list[Client], remove: bool
) -> tuple[list[Edit], list[str]]:
    """The edits that install ax's own skills.

    With a note on each file that is left alone because it is the user's.
    """
    edits, notes = [], []
    for source, target in _targets(checkout, clients, remove):
        current, wanted = content_of(target), None if remove else _sealed(_text_of(source))
        if current is not None and not _is_as_shipped(current):
            notes.append(f"{tilde(target)} has your own words in it, so it stays as it is.")
        elif current != wanted:
            edits.append(Edit(target, current, wanted))
    return edits, notes


def _folders_to_fill(checkout: Path | None, clients: list[Client]) -> list[Path]:
    """Those that have the skills already stay, and no client that they serve gets a second set."""
    filled = [
        folder
        for folder in folders_read(checkout, clients)
        if any(
            SHIPPED_MARK.encode() in read_start(f"{folder}/{source.parent.name}/{source.name}")
            for source in SOURCES
        )
    ]
    served = [each for each in clients if set(filled) & set(folders_read(checkout, [each]))]
    rest = [each for each in clients if each not in served]
    # A project's folder is meant for sharing. At home each client has one of its own.
    avoid = [] if checkout else folders_read(None, served)
    return [*filled, *skill_folders(checkout, rest, avoid)]


def _folders_to_clear(checkout: Path | None, clients: list[Client]) -> list[Path]:
    """A folder that another client on this machine reads is left for that one."""
    others = [each for each in present_clients() if each not in clients]
    shared = {home for each in others for home in skill_homes(checkout, each)}
    homes = (home for each in clients for home in skill_homes(checkout, each))
    return list(dict.fromkeys(resolved(home / "skills") for home in homes if home not in shared))


def _targets(
    checkout: Path | None, clients: list[Client], remove: bool
) -> Iterator[tuple[Path, Path]]:
    for folder in (_folders_to_clear if remove else _folders_to_fill)(checkout, clients):
        for source in SOURCES:
            yield source, resolved(folder / source.parent.name / source.name)


def _text_of(source: Path) -> bytes:
    """An ax that was installed in a virtual environment is not on the agent's PATH."""
    usual = (CLIENTS[client].guidance.names[0] for client in clients_in_view())
    names = ", ".join(dict.fromkeys(usual))
    text = source.read_bytes().replace(b"{guidance_files}", names.encode())
    found = shutil.which("ax")
    if found and Path(found).parent != Path(sys.executable).parent:
        return text
    launcher = f"{shlex.quote(sys.executable)} -P -m ax_tui"
    return text + f"\nIf `ax` is not found, run `{launcher}` in its place.\n".encode(
        errors="replace"
    )


def _is_as_shipped(content: bytes) -> bool:
    """Git or an editor may have changed its line ends."""
    content = utf8.without_bom(content).replace(b"\r\n", b"\n")
    return content == _sealed(_SEAL.sub(b"", content))


def _sealed(text: bytes) -> bytes:
    """The last line vouches for the rest, so any release can tell whether the user has edited it."""
    return text + f"\n{SHIPPED_MARK}{(digest(text) or '')[:8]} -->\n".encode()
