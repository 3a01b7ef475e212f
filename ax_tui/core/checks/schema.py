"""What a valid check looks like. Every check passes through here before it is stored."""

from __future__ import annotations

from ax_tui.core.checks.matcher import VERSION

MAX_NESTING = 8
TOOLS = ("shell", "edit", "read", "search", "web", "skill", "agent", "mcp", "other", "prompt")
OUTCOMES = ("ok", "failed", "rejected", "denied", "interrupted", "cancelled", "pending")

_PREDICATE_WORDS = {"tool": TOOLS, "outcome": OUTCOMES, "branch": (), "prompt": ()}
_COMMAND_WORDS = ("starts", "has", "lacks", "lacks_env")
_COMMAND_TEXTS = ("launcher", "outside", "unquoted")


class InvalidCheck(ValueError):
    """Names the part of the check that is wrong."""


def validate(check: object) -> None:
    fields = _object(check, "check")
    if fields.get("version") != VERSION:
        raise InvalidCheck(f"check.version must be {VERSION}, not {fields.get('version')!r}")
    if set(fields) != {"version", "when", "mistake"}:
        raise InvalidCheck("a check has exactly the keys version, when and mistake")
    _predicate(fields["when"], "when", 0)
    _predicate(fields["mistake"], "mistake", 0)


def _predicate(predicate: object, where: str, depth: int) -> None:
    if depth > MAX_NESTING:
        raise InvalidCheck(f"{where} is nested more than {MAX_NESTING} deep")
    for key, value in _object(predicate, where).items():
        here = f"{where}.{key}"
        if key in _PREDICATE_WORDS:
            _words(value, here, _PREDICATE_WORDS[key])
        elif key in ("name", "path", "error"):
            _text(value, here)
        elif key == "command":
            _command(value, here)
        elif key == "arguments":
            for name, pattern in _object(value, here).items():
                _text(pattern, f"{here}.{name}")
        elif key == "not":
            _predicate(value, here, depth + 1)
        elif key == "any":
            for index, option in enumerate(_list(value, here)):
                _predicate(option, f"{here}[{index}]", depth + 1)
        elif key == "without" and where == "mistake":
            for each in _list(value, here) if isinstance(value, list) else [value]:
                order = _object(each, here)
                if set(order) != {"step", "since"}:
                    raise InvalidCheck(f"{here} has exactly the keys step and since")
                for part, inner in order.items():
                    _predicate(inner, f"{here}.{part}", depth + 1)
        else:
            raise InvalidCheck(f"{here} is not a known test")


def _command(pattern: object, where: str) -> None:
    for key, value in _object(pattern, where).items():
        here = f"{where}.{key}"
        if key in _COMMAND_WORDS:
            _words(value, here, ())
        elif key in _COMMAND_TEXTS:
            _text(value, here)
        elif key != "operands":
            raise InvalidCheck(f"{here} is not a known test")
        elif type(value) is not int or value < 1:
            raise InvalidCheck(f"{here} must be a whole number from 1 up")


def _object(value: object, where: str) -> dict[str, object]:
    if not isinstance(value, dict) or not value:
        raise InvalidCheck(f"{where} must be an object with at least one key")
    return value


def _list(value: object, where: str) -> list[object]:
    if not isinstance(value, list) or not value:
        raise InvalidCheck(f"{where} must be a list with at least one item")
    return value


def _text(value: object, where: str) -> None:
    if not isinstance(value, str) or not value:
        raise InvalidCheck(f"{where} must be text")


def _words(value: object, where: str, allowed: tuple[str, ...]) -> None:
    for word in _list(value, where):
        _text(word, where)
        if allowed and word not in allowed:
            raise InvalidCheck(f"{where} has {word!r}; choose from {', '.join(allowed)}")
