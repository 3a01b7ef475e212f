"""The guidance that each client loads when it starts in a folder, and what it passes over."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    # Contents by real path, in place of what is on disk. None is a file that is not there.
    Planned = Mapping[str, bytes | None]

CODEX_LIMIT = 32 << 10
CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
CLAUDE_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
SHARED_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
# The first versions of Claude Code to read AGENTS.md, and the rules folders.
AGENTS_SINCE, RULES_SINCE = (2, 1, 277), (2, 0, 64)
AGENTS_WITHOUT_GUIDANCE = ("Explore", "Plan")
MAX_IMPORT_DEPTH = 5
MAX_BYTES = 1 << 20


class Start:
    """Where and how a session begins. With no `folder` there is only the user's own set-up.

    `version` is Claude Code's. One that is not known counts as current.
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
    client that is too `old`, Codex's `limit`, an import from `outside`, or a rule for some `paths`.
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
    for guide in (_codex if start.client == "codex" else _claude)(start, planned or {}):
        if guide.path not in found or len(guide.loaded) >= len(found[guide.path].loaded):
            found[guide.path] = guide
    return list(found.values())


def text_at(start: Start, planned: Planned | None = None) -> bytes:
    """All that is loaded, with its white space made even, so that wrapped lines can be compared."""
    texts = [guide.loaded for guide in guides_at(start, planned)]
    if start.client == "claude":
        texts = [_without_comments(text) for text in texts]
    return b" ".join(b" ".join(texts).split())


def codex_file(start: Start) -> str:
    """The file to add to in the starting folder, or the user's own. A new one would hide it."""
    if start.folder is None:
        found = [
            guide for guide in _present(start.profile, CODEX_NAMES, {}) if guide.content.strip()
        ]
    else:
        found = _present(start.folder, _codex_names(_codex_settings(start)), {})
    return found[0].path if found else f"{start.folder or start.profile}/AGENTS.md"


def same_folder_in(checkout: str, folder: str, own_checkout: str | None) -> str:
    """The folder of `checkout` that answers to one in another worktree, or in its old place."""
    is_inside = own_checkout and folder.startswith(f"{own_checkout}/")
    return checkout + folder[len(own_checkout or "") :] if is_inside else checkout


def _codex(start: Start, planned: Planned) -> Iterator[Guide]:
    """One file for each folder from the root down. Only at home is an empty one skipped."""
    own = [
        guide for guide in _present(start.profile, CODEX_NAMES, planned) if guide.content.strip()
    ]
    yield from own[:1]
    yield from (guide.cut("overridden", own[0].path) for guide in own[1:])
    if start.folder is None:
        return
    settings = _codex_settings(start)
    limit = settings.get("project_doc_max_bytes")
    room = limit = limit if isinstance(limit, int) and limit >= 0 else CODEX_LIMIT
    for folder in _from_the_root(start.folder, settings):
        if not (found := _present(folder, _codex_names(settings), planned)):
            continue
        first, *others = found
        yield first.cut("limit", str(limit), room) if first.content[room:].strip() else first
        room -= min(room, len(first.content)) if first.content.strip() else 0
        yield from (guide.cut("overridden", first.path) for guide in others)


def _codex_names(settings: dict[str, Any]) -> tuple[str, ...]:
    fallbacks = _words(settings.get("project_doc_fallback_filenames"))
    return tuple(dict.fromkeys((*CODEX_NAMES, *fallbacks)))


def _from_the_root(folder: str, settings: dict[str, Any]) -> list[str]:
    markers, folders = _words(settings.get("project_root_markers", [".git"])), _down_to(folder)
    for depth in reversed(range(len(folders))):
        if any(os.path.lexists(f"{folders[depth]}/{marker}") for marker in markers):
            return folders[depth:]
    return [folder]


def _codex_settings(start: Start) -> dict[str, Any]:
    """The user's, and over them those of a project that the user trusts."""
    folder, own = start.folder or start.profile, read_start(f"{start.profile}/config.toml")
    nearby = {each: read_start(f"{each}/.codex/config.toml") for each in _down_to(folder)}
    if not any(b"project_" in each for each in (own, *nearby.values())):
        return {}  # Importing a TOML parser would cost the start hook more than all the rest.
    settings = _toml(own)
    folders = _from_the_root(folder, settings)
    if any(_entry(settings, folder).get("trust_level") == "trusted" for folder in folders):
        for each in folders:
            settings |= _toml(nearby[each])
    return settings


def _toml(content: bytes) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except ValueError:  # Codex itself says so, and does not start.
        return {}


def _claude(start: Start, planned: Planned) -> Iterator[Guide]:
    """The files of every folder above it, beyond the repository too."""
    own = [
        *_present(start.profile, ("CLAUDE.md",), planned),
        *_rules(start, start.profile, planned),
    ]
    yield from _with_imports(own, planned, None)
    if start.folder is None:
        return
    folders = _down_to(start.folder)
    homes = {os.path.realpath(each) for each in (start.profile, os.path.expanduser("~/.claude"))}
    native, shared = [], []
    for folder in folders:
        is_home = os.path.realpath(f"{folder}/.claude") in homes
        names = [name for name in CLAUDE_NAMES if not (is_home and "/" in name)]
        native += _present(folder, names, planned)
        shared += _present(folder, SHARED_NAMES, planned)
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
    found = _present("", sorted(path for path in paths if path.endswith(".md")), planned)
    for guide in found:
        front = re.match(rb"(?s)(?:\xef\xbb\xbf)?---\s(.*?)\n---", guide.content)
        if front and re.search(rb"(?m)^paths *:", front[1]):
            guide.cut("paths")
        elif start.is_before(RULES_SINCE):
            guide.cut("old", start.version)
    return found


def _with_imports(guides: list[Guide], planned: Planned, bounds: Start | None) -> list[Guide]:
    """A project's imports from outside the starting folder wait for the user's approval."""
    found, newest, seen = list(guides), guides, {guide.path for guide in guides if guide.loaded}
    for _ in range(MAX_IMPORT_DEPTH):
        importers, newest = newest, []
        for importer in importers:
            names = _imports_in(importer.loaded)
            for guide in _present(os.path.dirname(importer.path), names, planned):
                if guide.path not in seen:
                    seen.add(guide.path)
                    is_barred = bounds and not _may_import(bounds, guide.path)
                    newest.append(guide.cut("outside", importer.path) if is_barred else guide)
        found += newest
    return found


def _imports_in(content: bytes) -> list[str]:
    """The files that are pulled in with `@`. Those named in code do not count."""
    prose = b" ".join(_without_comments(content).removeprefix(b"\xef\xbb\xbf").split(b"`")[::2])
    words = (word[1:] for word in prose.split() if word.startswith(b"@") and b"\0" not in word)
    return [os.path.expanduser(os.fsdecode(word)) for word in words]


def _may_import(start: Start, path: str) -> bool:
    if path.startswith(f"{start.folder}/"):
        return True
    import json

    is_default = start.profile == os.path.expanduser("~/.claude")
    try:
        with open(f"{start.profile}{'' if is_default else '/.claude'}.json", "rb") as file:
            state = dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return False
    return any(
        _entry(state, folder).get("hasClaudeMdExternalIncludesApproved")
        for folder in _from_the_root(start.folder or "", {})
    )


def _without_comments(content: bytes) -> bytes:
    """Claude Code drops them. ax's own marks stay, as they stand for the line that they end."""
    return re.sub(rb"(?ms)^[ \t]*<!--(?! ax:).*?(?:-->|\Z)", b"", content)


def _entry(settings: dict[str, Any], folder: str) -> dict[str, Any]:
    projects = settings.get("projects")
    entry = projects.get(folder) if isinstance(projects, dict) else None
    return entry if isinstance(entry, dict) else {}


def _words(value: object) -> list[str]:
    items = value if isinstance(value, list) else []
    return [each for each in items if isinstance(each, str) and each and "\0" not in each]


def _down_to(folder: str) -> list[str]:
    parts = folder.rstrip("/").split("/")
    return ["/".join(parts[:depth]) or "/" for depth in range(1, len(parts) + 1)]


def _present(folder: str, names: list[str] | tuple[str, ...], planned: Planned) -> list[Guide]:
    found = []
    for path in (os.path.join(folder, name) for name in names):
        if planned and (real := os.path.realpath(path)) in planned:
            if (content := planned[real]) is not None:
                found.append(Guide(path, content))
        elif os.path.isfile(path):
            found.append(Guide(path, read_start(path)))
    return found


def read_start(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES)
    except OSError:
        return b""
