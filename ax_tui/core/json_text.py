"""Find the JSON object in text that a person or a model wrote."""

import json
from itertools import pairwise
from typing import Any

from ax_tui.core import markdown


def object_in(text: str) -> dict[str, Any]:
    """Bare or fenced, with or without prose around it. Raises ValueError, naming the line."""
    start = text.find("{", _fenced_start(text))
    if start < 0 or text[:start].strip().startswith("["):
        raise ValueError("it holds no JSON object")
    try:
        value: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, start)[0]
    except json.JSONDecodeError as error:
        raise ValueError(
            f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg})"
        ) from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return value


def _fenced_start(text: str) -> int:
    """Where the first block of code that opens with a brace begins, or else 0."""
    if "```" not in text and "~~~" not in text:  # The usual case need not load the parser.
        return 0
    lines = [line for line in markdown.lines_in(text) if line.text.strip()]
    for before, line in pairwise(lines):
        if before.kind == "fence" and line.content.lstrip().startswith("{"):
            return line.offset
    return 0
