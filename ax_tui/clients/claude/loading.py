"""The guidance that Claude Code loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

import os
import re

from ax_tui.core import utf8
from ax_tui.core.clients import CLIENTS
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
MAX_IMPORT_DEPTH = 5


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    """The files of every folder above it, beyond the repository too."""
    own = [
        *present(start.profile, ("CLAUDE.md",), planned),
        *_rules(start, start.profile, planned),
    ]
    yield from _with_imports(own, planned, None)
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
    yield from _with_imports([*native, *shared, *rules], planned, start)


def _rules(start: Start, parent: str, planned: Planned) -> list[Guide]:
    folder = os.path.realpath(f"{parent}/rules")
    paths = {each for each in planned if each.startswith(f"{folder}/")}
    seen = set()
    for inner, below, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(inner)) in seen:
            below.clear()
        seen.add(real)
        paths.update(f"{inner}/{name}" for name in names)
    found = present("", sorted(path for path in paths if path.endswith(".md")), planned)
    for guide in found:
        front = re.match(rb"(?s)---\s(.*?)\n---", utf8.without_bom(guide.content))
        if front and re.search(rb"(?m)^paths *:", front[1]):
            guide.cut("paths")
        elif start.is_before(RULES_SINCE):
            guide.cut("old", start.version)
    return found


def _with_imports(files: list[Guide], planned: Planned, bounds: Start | None) -> list[Guide]:
    """A project's imports from outside the starting folder wait for the user's approval."""
    found, newest, seen = list(files), files, {guide.path for guide in files if guide.loaded}
    for _ in range(MAX_IMPORT_DEPTH):
        importers, newest = newest, []
        for importer in importers:
            names = _imports_in(importer.loaded)
            for guide in present(os.path.dirname(importer.path), names, planned):
                if guide.path not in seen:
                    seen.add(guide.path)
                    is_outside = bounds and not _may_import(bounds, guide.path)
                    newest.append(guide.cut("outside", importer.path) if is_outside else guide)
        found += newest
    return found


def _imports_in(content: bytes) -> list[str]:
    """The files that are pulled in with `@`. Those named in code do not count."""
    prose = b" ".join(utf8.without_bom(as_sent(content)).split(b"`")[::2])
    words = (word[1:] for word in prose.split() if word.startswith(b"@") and b"\0" not in word)
    return [os.path.expanduser(os.fsdecode(word)) for word in words]


def _may_import(start: Start, path: str) -> bool:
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
