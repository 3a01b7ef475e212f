"""The guidance that Copilot CLI loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

from ax_tui.hook.inclusion import inside, rules_below, with_imports
from ax_tui.hook.loading import Guide, Start, from_the_root, present

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ax_tui.hook.loading import Planned

OWN_NAME = "copilot-instructions.md"
NAMES = ("AGENTS.md", f".github/{OWN_NAME}", "CLAUDE.md", "GEMINI.md")


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    """Every one of them, in each folder from the root down, unless it equals an earlier one.

    An imported file comes again with each file that imports it.
    """
    own = present(start.profile, (OWN_NAME,), planned)
    yield from with_imports(own, planned, inside(start.profile))
    if start.folder is None:
        return
    folders = from_the_root(start.folder, [".git"])
    ends = dict.fromkeys((folders[0], folders[-1]))
    first_with: dict[bytes, str] = {}
    for folder in folders:
        for name in NAMES if folder in ends else (*NAMES, ".claude/CLAUDE.md"):
            for guide in present(folder, (name,), planned):
                if guide.content in first_with:
                    yield guide.cut("copy", first_with[guide.content])
                elif name == "GEMINI.md":
                    yield guide
                else:
                    yield from with_imports([guide], planned, inside(folders[0]))
                first_with.setdefault(guide.content, guide.path)
    for folder in ends:
        rules = rules_below(f"{folder}/.claude/rules", planned)
        yield from with_imports(rules, planned, inside(folders[0]))


def as_sent(content: bytes) -> bytes:
    return content
