"""The guidance that Gemini CLI loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

from ax_tui.hook.loading import Guide, Start, from_the_root, present

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ax_tui.hook.loading import Planned

NAMES = ("GEMINI.md",)


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    for folder in (start.profile, *(from_the_root(start.folder, [".git"]) if start.folder else ())):
        yield from present(folder, NAMES, planned)


def as_sent(content: bytes) -> bytes:
    return content
