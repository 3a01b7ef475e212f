"""Markdown files that people write for their agents, however their editors saved them."""

import codecs
import os
import re
from pathlib import Path

MAX_BYTES = 200_000
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):[ \t]*(?:[>|][-+]?\s)?(.*(?:\n[ \t]+.+)*)", re.MULTILINE)


def text_of(file: Path) -> str:
    """Empty if it cannot be read."""
    try:
        if not os.path.isfile(file):
            return ""
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES)
    except OSError:
        return ""
    return as_text(data)


def as_text(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields, those under `metadata` too, and the text after them."""
    found = _FRONT_MATTER.match(text)
    if found is None:
        return {}, text
    import yaml

    try:
        values = yaml.load(found[1], getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        values = None
    if not isinstance(values, dict):  # The clients forgive a colon in an unquoted description.
        values = dict(_FIELD.findall(found[1]))
    nested = values.get("metadata")
    fields = (nested if isinstance(nested, dict) else {}) | values
    texts = {str(key).lower(): _as_text(value) for key, value in fields.items()}
    return {key: value for key, value in texts.items() if value}, text[found.end() :]


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(each for each in value if isinstance(each, str))
    return " ".join(value.split()) if isinstance(value, str) else ""
