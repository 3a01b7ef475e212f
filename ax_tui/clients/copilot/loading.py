"""The guidance that Copilot CLI loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

from ax_tui.hook.loading import Guide, Start, from_the_root, present

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ax_tui.hook.loading import Planned

OWN_NAME = "copilot-instructions.md"
NAMES = ("AGENTS.md", f".github/{OWN_NAME}", "CLAUDE.md", "GEMINI.md")


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    """Every one of them, in each folder from the root down."""
    yield from present(start.profile, (OWN_NAME,), planned)
    for folder in from_the_root(start.folder, [".git"]) if start.folder else ():
        yield from present(folder, NAMES, planned)


def as_sent(content: bytes) -> bytes:
    return content
