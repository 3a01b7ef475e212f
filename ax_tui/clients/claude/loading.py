"""The guidance that Claude Code loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

import os
import re

from ax_tui.core import utf8
from ax_tui.core.clients import CLIENTS
from ax_tui.hook.inclusion import rules_below, with_imports
from ax_tui.hook.loading import (
    Guide,
    Start,
    down_to,
    from_the_root,
    present,
    project_entry,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ax_tui.hook.loading import Planned

NAMES = CLIENTS["claude"].guidance.names
SHARED_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
# The first versions to read AGENTS.md, and the rules folders.
AGENTS_SINCE, RULES_SINCE = (2, 1, 277), (2, 0, 64)


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    """The files of every folder above it, beyond the repository too."""
    own = [
        *present(start.profile, ("CLAUDE.md",), planned),
        *_rules(start, start.profile, planned),
    ]
    yield from with_imports(own, planned, lambda path: True, as_sent)
    if start.folder is None:
        return
    folders = down_to(start.folder)
    homes = {os.path.realpath(each) for each in (start.profile, os.path.expanduser("~/.claude"))}
    native, shared = [], []
    for folder in folders:
        is_home = os.path.realpath(f"{folder}/.claude") in homes
        names = [name for name in NAMES if not (is_home and "/" in name)]
        native += present(folder, names, planned)
        shared += present(folder, SHARED_NAMES, planned)
    for guide in shared:
        if native:
            guide.cut("hidden", native[-1].path)
        elif start.is_before(AGENTS_SINCE):
            guide.cut("old", start.version)
    rules = [guide for folder in folders for guide in _rules(start, f"{folder}/.claude", planned)]
    files = [*native, *shared, *rules]
    yield from with_imports(files, planned, lambda path: _may_import(start, path), as_sent)


def _rules(start: Start, parent: str, planned: Planned) -> list[Guide]:
    found = rules_below(f"{parent}/rules", planned)
    for guide in found:
        if not guide.why and start.is_before(RULES_SINCE):
            guide.cut("old", start.version)
    return found


def _may_import(start: Start, path: str) -> bool:
    """A project's imports from outside the starting folder wait for the user's approval."""
    if path.startswith(f"{start.folder}/"):
        return True
    import json

    is_default = start.profile == os.path.expanduser("~/.claude")
    try:
        with open(f"{start.profile}{'' if is_default else '/.claude'}.json", "rb") as file:
            state = dict(json.loads(utf8.mended(file.read())))
    except (OSError, ValueError, TypeError):
        return False
    return any(
        project_entry(state, folder).get("hasClaudeMdExternalIncludesApproved")
        for folder in from_the_root(start.folder or "", [".git"])
    )


def as_sent(content: bytes) -> bytes:
    """Claude Code drops comments. ax's own marks stay, as they stand for the line that they end."""
    return re.sub(rb"(?ms)^[ \t]*<!--(?! ax:).*?(?:-->|\Z)", b"", content)
