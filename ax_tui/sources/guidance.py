"""The guidance files that sessions in a checkout are given."""

import os
from pathlib import Path

from ax_tui.core import paths
from ax_tui.core.paths import Client
from ax_tui.rules.priming import imports_in, loaded_guidance, read_start

MAX_IMPORT_DEPTH = 5


def guidance_files(checkout: str | None) -> dict[Path, list[Client]]:
    """Each file that exists, without its symlinks, and the clients that load it."""
    found: dict[Path, list[Client]] = {}
    for client in paths.CLIENTS:
        profile = paths.client_folder(client)
        files = [
            Path(each) for each in loaded_guidance(checkout or str(profile), client, str(profile))
        ]
        if checkout is None and client == "claude":
            files = files[:1]
        if client == "claude":
            for folder in (profile, *([Path(checkout, ".claude")] if checkout else ())):
                files += sorted(folder.glob("rules/**/*.md"))
            files = _with_imports(files)
        for file in dict.fromkeys(Path(os.path.realpath(each)) for each in files):
            if os.path.isfile(file):
                found.setdefault(file, []).append(client)
    return found


def _with_imports(files: list[Path]) -> list[Path]:
    newest = files
    for _ in range(MAX_IMPORT_DEPTH):
        named = (
            file.parent / os.path.expanduser(os.fsdecode(name))
            for file in newest
            for name in imports_in(read_start(str(file)))
            if name.endswith(b".md") and b"\0" not in name
        )
        newest = [each for each in dict.fromkeys(named) if each not in files]
        files = files + newest
    return files
