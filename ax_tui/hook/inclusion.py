"""Guidance that comes in by an import or from a folder of rules, as several clients have it."""

from __future__ import annotations

import os
import re

from ax_tui.core import utf8
from ax_tui.hook.loading import Guide, present

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ax_tui.hook.loading import Planned

MAX_IMPORT_DEPTH = 5


def rules_below(folder: str, planned: Planned) -> list[Guide]:
    """Each Markdown file at any depth. One that is only for some `paths` is not loaded."""
    folder = os.path.realpath(folder)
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
    return found


def with_imports(
    files: list[Guide],
    planned: Planned,
    is_allowed: Callable[[str], bool],
    as_sent: Callable[[bytes], bytes] = bytes,
) -> list[Guide]:
    """The files, and those that they pull in with `@`. One that is not allowed is `outside`."""
    found, newest, seen = list(files), files, {guide.path for guide in files if guide.loaded}
    for _ in range(MAX_IMPORT_DEPTH):
        importers, newest = newest, []
        for importer in importers:
            names = _imports_in(as_sent(importer.loaded))
            for guide in present(os.path.dirname(importer.path), names, planned):
                if guide.path not in seen:
                    seen.add(guide.path)
                    is_outside = not is_allowed(guide.path)
                    newest.append(guide.cut("outside", importer.path) if is_outside else guide)
        found += newest
    return found


def is_only_imports(guide: Guide) -> bool:
    """Whether it says nothing of its own."""
    return all(word.startswith(b"@") for word in utf8.without_bom(guide.content).split())


def inside(folder: str) -> Callable[[str], bool]:
    """A test of whether a real path is in this folder."""
    prefix = f"{os.path.realpath(folder)}/"
    return lambda path: path.startswith(prefix)


def _imports_in(content: bytes) -> list[str]:
    """Those named in code do not count."""
    prose = b" ".join(utf8.without_bom(content).split(b"`")[::2])
    words = (word[1:] for word in prose.split() if word.startswith(b"@") and b"\0" not in word)
    return [os.path.expanduser(os.fsdecode(word)) for word in words]
