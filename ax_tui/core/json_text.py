"""Find the JSON object in text that a person or a model wrote."""

import json
import re
from typing import Any

_FENCE = re.compile(r"^\s*(?:```|~~~)[\w-]*[ \t]*\r?\n(?=\s*\{)", re.MULTILINE)


def object_in(text: str) -> dict[str, Any]:
    """Bare or fenced, with or without prose around it. Raises ValueError, naming the line."""
    fence = _FENCE.search(text)
    start = text.find("{", fence.end() if fence else 0)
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
