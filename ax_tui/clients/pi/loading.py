"""The guidance that Pi loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

from ax_tui.hook.loading import Guide, Start, down_to, first_of, present

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ax_tui.hook.loading import Planned

NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    """One file for the profile, and one for each folder above it, beyond the repository too."""
    for folder in (start.profile, *(down_to(start.folder) if start.folder else ())):
        yield from first_of(present(folder, NAMES, planned))


def as_sent(content: bytes) -> bytes:
    return content
