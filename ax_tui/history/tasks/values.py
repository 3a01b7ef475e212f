"""The values in a JSON, TOML or YAML file that somebody else wrote, and that may have any shape."""

import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ax_tui.core.documents import text_of


def parsed(text: str, suffix: str) -> dict[str, Any]:
    """Empty if it cannot be parsed."""
    parsers: dict[str, Callable[[str], object]] = {".json": json.loads, ".toml": tomllib.loads}
    try:
        found = parsers.get(suffix, _yaml)(text)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _yaml(text: str) -> object:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return None


def values_in(file: Path) -> dict[str, Any]:
    return parsed(text_of(file), file.suffix)


def table(values: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values if isinstance(values, dict) else {}


def items(value: object) -> list[Any]:
    """For a setting that takes one value or a list of them."""
    return value if isinstance(value, list) else [] if value is None else [value]


def words(value: object) -> list[str]:
    return [each for each in items(value) if type(each) is str]
