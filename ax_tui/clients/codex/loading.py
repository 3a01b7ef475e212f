"""The guidance that Codex loads. The hook runs this, so it uses the standard library alone."""

from __future__ import annotations

from ax_tui.core import utf8
from ax_tui.core.clients import CLIENTS
from ax_tui.hook.loading import (
    Guide,
    Start,
    down_to,
    from_the_root,
    present,
    project_entry,
    read_start,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ax_tui.hook.loading import Planned

LIMIT = 32 << 10
# The override comes first.
NAMES = CLIENTS["codex"].guidance.names[::-1]


def guides(start: Start, planned: Planned) -> Iterator[Guide]:
    """One file for each folder from the root down. Only at home is an empty one skipped."""
    own = [guide for guide in present(start.profile, NAMES, planned) if guide.content.strip()]
    yield from own[:1]
    yield from (guide.cut("overridden", own[0].path) for guide in own[1:])
    if start.folder is None:
        return
    settings = _settings(start)
    limit = settings.get("project_doc_max_bytes")
    room = limit = limit if isinstance(limit, int) and limit >= 0 else LIMIT
    for folder in _from_the_root(start.folder, settings):
        if not (found := present(folder, _names(settings), planned)):
            continue
        first, *others = found
        yield first.cut("limit", str(limit), room) if first.content[room:].strip() else first
        room -= min(room, len(first.content)) if first.content.strip() else 0
        yield from (guide.cut("overridden", first.path) for guide in others)


def as_sent(content: bytes) -> bytes:
    return content


def file_to_add_to(start: Start) -> str:
    """The file to add to in the starting folder, or the user's own. A new one would hide it."""
    if start.folder is None:
        found = [guide for guide in present(start.profile, NAMES, {}) if guide.content.strip()]
    else:
        found = present(start.folder, _names(_settings(start)), {})
    return found[0].path if found else f"{start.folder or start.profile}/AGENTS.md"


def _from_the_root(folder: str, settings: dict[str, Any]) -> list[str]:
    return from_the_root(folder, _words(settings.get("project_root_markers", [".git"])))


def _names(settings: dict[str, Any]) -> tuple[str, ...]:
    fallbacks = _words(settings.get("project_doc_fallback_filenames"))
    return tuple(dict.fromkeys((*NAMES, *fallbacks)))


def _settings(start: Start) -> dict[str, Any]:
    """The user's, and over them those of a project that the user trusts."""
    folder, own = start.folder or start.profile, read_start(f"{start.profile}/config.toml")
    nearby = {each: read_start(f"{each}/.codex/config.toml") for each in down_to(folder)}
    if not any(b"project_" in each for each in (own, *nearby.values())):
        return {}  # Importing a TOML parser would cost the start hook more than all the rest.
    settings = _toml(own)
    folders = _from_the_root(folder, settings)
    if any(project_entry(settings, folder).get("trust_level") == "trusted" for folder in folders):
        for each in folders:
            settings |= _toml(nearby[each])
    return settings


def _toml(content: bytes) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(utf8.mended(content))
    except ValueError:  # Codex itself says so, and does not start.
        return {}


def _words(value: object) -> list[str]:
    items = value if isinstance(value, list) else []
    return [each for each in items if isinstance(each, str) and each and "\0" not in each]
