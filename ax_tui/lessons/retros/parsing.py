"""Read a retro as agents and people really write it."""

import re
from typing import Any

from ax_tui.core.findings import Retro
from ax_tui.core.json_text import object_in
from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line

SECTIONS = ("tried", "worked", "failed", "next")
MAX_ITEMS = 40
MAX_ITEM_LENGTH = 2_000

_HEADING = re.compile(
    r"[#*_\s-]*(?:what )?(tried|worked|failed|next)(?: time| steps)?[*_\s]*(?::[*_\s]*|$)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")


def from_json(text: str) -> Retro:
    """Raises ValueError, saying what is wrong."""
    given = {key.strip().lower(): value for key, value in object_in(text).items()}
    unknown = sorted(set(given) - {*SECTIONS, "session", "author"})
    if unknown or given.keys().isdisjoint(SECTIONS):
        found = f"it has the key {one_line(unknown[0], 40)!r}" if unknown else "it is empty"
        raise ValueError(f"{found}, and a retro has only {', '.join(SECTIONS)}")
    return tidied(Retro(*(_items(name, given.get(name)) for name in SECTIONS)))


def _items(name: str, value: Any) -> list[str]:
    items = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(f"{name!r} must be text, or a list of text")
    return items


def from_prose(text: str) -> Retro:
    """Lines go under the latest heading, and under `tried` before there is one."""
    sections: dict[str, list[str]] = {name: [] for name in SECTIONS}
    items, continues = sections["tried"], False
    for line in text.splitlines():
        if heading := _HEADING.match(line):
            items, line, continues = sections[heading[1].lower()], line[heading.end() :], False
        bullet = _BULLET.match(line)
        if line.strip() and continues and not bullet:
            items[-1] += f" {line}"
        elif line.strip():
            items.append(line[bullet.end() :] if bullet else line)
        continues = bool(line.strip())
    return tidied(Retro(**sections))


def tidied(retro: Retro) -> Retro:
    """Redacted, one line an item. Too much is refused, so that nothing is dropped in silence."""
    sections = []
    for name in SECTIONS:
        items = [" ".join(clean(item).split()) for item in getattr(retro, name)]
        items = list(dict.fromkeys(filter(None, items)))
        if len(items) > MAX_ITEMS or any(len(item) > MAX_ITEM_LENGTH for item in items):
            raise ValueError(
                f"{name!r} may have {MAX_ITEMS} items of {MAX_ITEM_LENGTH:,} characters at most"
            )
        sections.append(items)
    return Retro(*sections)
