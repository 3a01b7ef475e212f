"""Find the tool calls in a code-mode script, without running it.

Only literal arguments can be read. A call whose command is computed is found with none.
"""

import json
import re
from typing import Any

from ax_tui.core.lazy_regex import lazy

_STRING = r""""(?>(?:[^"\\\n]++|\\.)*)"|'(?>(?:[^'\\\n]++|\\.)*)'|`(?>(?:[^`\\]++|\\.)*)`"""
_CALL = lazy(rf"{_STRING}|//[^\n]*|\btools\.(?P<tool>\w+)\(\s*", re.DOTALL)
_VALUE = rf"{_STRING}|-?\d{{1,15}}|true|false"
_LITERAL = lazy(_VALUE, re.DOTALL)
_FIELD = lazy(
    rf"""["']?(?P<name>\b\w+)["']?\s*:\s*(?P<value>{_VALUE})|{_STRING}|[{{}}]""",
    re.DOTALL,
)
_NAME = lazy(r"\w+")
_ESCAPE = lazy(r"\\(.)", re.DOTALL)


def calls_in(script: str) -> list[tuple[str, dict[str, Any]]]:
    """Each tool's name and arguments. A lone string argument is filed under `input`."""
    return [
        (match["tool"], _arguments(script, match.end()))
        for match in _CALL.finditer(script)
        if match["tool"]
    ]


def _arguments(script: str, at: int) -> dict[str, Any]:
    if script.startswith("{", at):
        return _fields(script, at)
    literal = _LITERAL.match(script, at)
    if not literal and (name := _NAME.match(script, at)):
        definition = re.search(rf"\b{name[0]}\s*=\s*(?:String\.raw)?", script)
        literal = _LITERAL.match(script, definition.end()) if definition else None
    return {"input": _value(literal[0])} if literal else {}


def _fields(script: str, at: int) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    depth = 0
    for match in _FIELD.finditer(script, at):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if depth == 0:
            break
        if match["name"] and depth == 1:
            fields[match["name"]] = _value(match["value"])
    return fields


def _value(literal: str) -> object:
    try:
        return json.loads(literal)
    except ValueError:
        return _ESCAPE.sub(lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), literal[1:-1])
