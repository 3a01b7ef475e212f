"""Where each client really looks for skills and guidance.

`checkout` is None for the user's own set-up.
"""

import os
from pathlib import Path

from ax_tui.core import paths
from ax_tui.core.paths import Client
from ax_tui.edits.edit import content_of, resolved
from ax_tui.rules.priming import imports_in


def skill_folders(checkout: Path | None, clients: list[Client]) -> list[Path]:
    """One folder for each client, or one for both if they are linked."""
    if checkout:
        folders = [checkout / (".claude" if each == "claude" else ".agents") for each in clients]
    else:
        folders = [paths.client_folder(each) for each in clients]
    return list(dict.fromkeys(resolved(folder / "skills") for folder in folders))


def guidance_files(checkout: Path | None, clients: list[Client]) -> list[Path]:
    """As few files as it takes for every client to read an entry."""
    files = []
    if "codex" in clients:
        folder = checkout or paths.client_folder("codex")
        override = folder / "AGENTS.override.md"
        files.append(resolved(override if override.is_file() else folder / "AGENTS.md"))
    if "claude" in clients:
        own = resolved(_claude_file(checkout, files))
        if not set(files) & {own, *_imports_of(own)}:
            files.append(own)
    return files


def _claude_file(checkout: Path | None, planned: list[Path]) -> Path:
    if checkout is None:
        return paths.client_folder("claude") / "CLAUDE.md"
    for name in ("CLAUDE.md", ".claude/CLAUDE.md"):
        if (checkout / name).is_file():
            return checkout / name
    # Claude Code reads AGENTS.md only while there is no CLAUDE.md, so ax never creates one.
    shared = checkout / "AGENTS.md"
    if (shared.is_file() or resolved(shared) in planned) and not (
        checkout / "CLAUDE.local.md"
    ).exists():
        return shared
    return checkout / ".claude/rules/ax.md"


def _imports_of(file: Path) -> list[Path]:
    names = (os.fsdecode(name) for name in imports_in(content_of(file) or b"") if b"\0" not in name)
    return [resolved(file.parent / os.path.expanduser(name)) for name in names]
