"""The guidance that OpenCode loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

import os

from ax_tui.hook.loading import Guide, Start, first_of, from_the_root, present

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ax_tui.hook.loading import Planned

# What the first generation falls back to, in this order.
FALLBACKS = ("CLAUDE.md", "CONTEXT.md")


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    """The user's file, and from the root down all files of the first name that any folder has."""
    falls_back = start.is_before((2,))
    own = present(settings_folder(), ("AGENTS.md",), planned)
    if falls_back:
        own += present(os.path.expanduser("~/.claude"), ("CLAUDE.md",), planned)
    yield from first_of(own)
    folders = from_the_root(start.folder, [".git"]) if start.folder else []
    chosen: list[Guide] = []
    for name in ("AGENTS.md", *FALLBACKS):
        found = [guide for folder in folders for guide in present(folder, (name,), planned)]
        if name == "AGENTS.md" or (falls_back and not chosen):
            chosen = found
            yield from found
        elif falls_back:
            yield from (guide.cut("hidden", chosen[-1].path) for guide in found)
        elif not chosen and name == FALLBACKS[0]:
            yield from (guide.cut("dropped") for guide in found)


def settings_folder() -> str:
    """Its settings are not beside its sessions."""
    parent = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return os.path.abspath(os.path.expanduser(f"{parent}/opencode"))


def as_sent(content: bytes) -> bytes:
    return content
