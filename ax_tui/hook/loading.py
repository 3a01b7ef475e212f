"""The guidance that each client loads when it starts in a folder, and what it passes over."""

from __future__ import annotations

import os
import re

from ax_tui.core.clients import CLIENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any, Protocol

    # Contents by real path, in place of what is on disk. None is a file that is not there.
    Planned = Mapping[str, bytes | None]

    class Loading(Protocol):
        """What a client's `loading` module has. It uses the standard library alone."""

        def guides(self, start: Start, planned: Planned) -> Iterator[Guide]:
            """Each file that it loads or passes over."""

        def as_sent(self, content: bytes) -> bytes:
            """What the model is given of a file that is loaded."""


MAX_BYTES = 1 << 20


class Start:
    """Where and how a session begins. With no `folder` there is only the user's own set-up.

    `version` is the client's. One that is not known counts as current.
    """

    __slots__ = ("client", "folder", "profile", "version")

    def __init__(self, client: str, folder: str | None, profile: str, version: str = "") -> None:
        self.client, self.profile, self.version = client, profile, version
        self.folder = folder and os.path.realpath(folder)

    def is_before(self, version: tuple[int, ...]) -> bool:
        numbers = tuple(map(int, re.findall(r"[0-9]{1,9}", self.version)[:3]))
        return bool(numbers) and numbers < version


class Guide:
    """A guidance file by its real path. `loaded` is the part of its `content` that a session starts with.

    `why` names what keeps the rest out: a file that is `hidden` or `overridden` `by` another, a
    client that is too `old`, its `limit`, an import from `outside`, a rule for some `paths`,
    a name that it has `dropped`, or its being a `copy` of another.
    """

    __slots__ = ("by", "content", "loaded", "path", "why")

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.content, self.loaded = os.path.realpath(path), content, content
        self.why = self.by = ""

    def cut(self, why: str, by: str = "", at: int = 0) -> Guide:
        self.why, self.by, self.loaded = why, by, self.content[:at]
        return self


def guides_at(start: Start, planned: Planned | None = None) -> list[Guide]:
    """Each file once. One that is passed over under one name may be loaded under another."""
    found: dict[str, Guide] = {}
    for guide in _loading(start).guides(start, planned or {}):
        if guide.path not in found or len(guide.loaded) >= len(found[guide.path].loaded):
            found[guide.path] = guide
    return list(found.values())


def text_at(start: Start, planned: Planned | None = None) -> bytes:
    """All that is loaded, with its white space made even, so that wrapped lines can be compared.

    A rule that ax wrote for some paths counts, as it comes when it is needed.
    """
    texts = [
        _loading(start).as_sent(guide.content if _is_own_path_rule(guide) else guide.loaded)
        for guide in guides_at(start, planned)
    ]
    return b" ".join(b" ".join(texts).split())


def copies_at(start: Start, planned: Planned, words: bytes) -> int:
    """How often a session is given these words, whose white space is even."""
    guides = _loading(start).guides(start, planned)
    return sum(words in b" ".join(guide.loaded.split()) for guide in guides)


def _is_own_path_rule(guide: Guide) -> bool:
    return guide.why == "paths" and b"<!-- ax:" in guide.content


def has_line(text: bytes, line: str, was: str = "") -> bool:
    """A correction that only took words away is also a part of the line as it `was`."""
    is_as_it_was = line in was and was.encode(errors="replace") in text
    return line.encode(errors="replace") in text and not is_as_it_was


def _loading(start: Start) -> Loading:
    loading: Loading = CLIENTS[start.client].code("loading")
    return loading


def same_folder_in(checkout: str, folder: str, own_checkout: str | None) -> str:
    """The folder of `checkout` that answers to one in another worktree, or in its old place."""
    is_inside = own_checkout and folder.startswith(f"{own_checkout}/")
    return checkout + folder[len(own_checkout or "") :] if is_inside else checkout


def from_the_root(folder: str, markers: list[str]) -> list[str]:
    """The folders from the nearest that has one of the markers, down to this one."""
    folders = down_to(folder)
    for depth in reversed(range(len(folders))):
        if any(os.path.lexists(f"{folders[depth]}/{marker}") for marker in markers):
            return folders[depth:]
    return [folder]


def project_entry(settings: dict[str, Any], folder: str) -> dict[str, Any]:
    projects = settings.get("projects")
    entry = projects.get(folder) if isinstance(projects, dict) else None
    return entry if isinstance(entry, dict) else {}


def down_to(folder: str) -> list[str]:
    parts = folder.rstrip("/").split("/")
    return ["/".join(parts[:depth]) or "/" for depth in range(1, len(parts) + 1)]


def present(folder: str, names: list[str] | tuple[str, ...], planned: Planned) -> list[Guide]:
    found = []
    for path in (os.path.join(folder, name) for name in names):
        if planned and (real := os.path.realpath(path)) in planned:
            if (content := planned[real]) is not None:
                found.append(Guide(path, content))
        elif os.path.isfile(path):
            found.append(Guide(path, read_start(path)))
    return found


def first_of(guides: list[Guide]) -> list[Guide]:
    """The first is loaded in place of the others."""
    return [*guides[:1], *(guide.cut("overridden", guides[0].path) for guide in guides[1:])]


def read_start(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES)
    except OSError:
        return b""
