"""The folders in which the clients keep transcripts."""

import os
from pathlib import Path

import msgspec

from ax_tui.core import utf8
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client


def roots(profiles: list[tuple[Client, Path]]) -> list[tuple[Client, Path]]:
    """The usual folders stay among them when one is moved, as earlier sessions are still there."""
    found = [
        (client, folder)
        for client, profile in profiles
        for folder in (*_usual(client, profile), *_chosen(client, profile))
    ]
    return list(dict.fromkeys(found))


def _usual(client: Client, profile: Path) -> list[Path]:
    return [profile / os.path.expanduser(name) for name in CLIENTS[client].transcripts.folders]


def _chosen(client: Client, profile: Path) -> list[Path]:
    """A relative path is left out: it starts at whichever folder the client ran in."""
    kept = CLIENTS[client].transcripts
    names = [os.environ.get(kept.folder_variable, "")]
    if kept.folder_setting:
        file, key = kept.folder_setting
        names.append(_setting(profile / file, key))
    return [Path(name) for name in map(os.path.expanduser, names) if os.path.isabs(name)]


def _setting(file: Path, key: str) -> str:
    """Empty if the file cannot be read, when the client goes by its defaults too."""
    try:
        value = msgspec.json.decode(utf8.without_bom(file.read_bytes()), type=dict).get(key)
    except (OSError, ValueError, RecursionError):
        return ""
    return value if isinstance(value, str) and "\0" not in value else ""
