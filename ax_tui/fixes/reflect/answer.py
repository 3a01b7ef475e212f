"""What a writer hands in, before any of it is trusted."""

from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from ax_tui.core.errors import UsageError
from ax_tui.core.json_text import object_in
from ax_tui.core.text import one_line

_T = TypeVar("_T")
_SHAPE = '{"lessons": [{"form": "guidance", "title": "...", "text": "...", "evidence": ["SESSION#TURN"]}]}'


class Written(Struct, kw_only=True, omit_defaults=True):
    """One lesson, with the fields that `instruction.md` describes."""

    form: Literal["guidance", "skill", "hook"] = "guidance"
    title: str
    text: str
    evidence: list[str]
    name: str = ""
    when: str = ""
    steps: list[str] = []
    scope: Literal["project", "machine", ""] = ""
    wrong_command: str = ""
    required_command: str = ""


class Report(Struct, omit_defaults=True):
    """On one lesson in force, with the fields that `in_force.md` describes."""

    lesson: str
    broken: list[str] = []
    reworded: str = ""


class Answer(Struct):
    """What a back end is asked for. A check is left out, as no strict schema can describe one."""

    lessons: list[Written]
    in_force: list[Report]


class Received(Struct):
    lessons: list[Any]
    in_force: Any = None


class Submitted(Written, kw_only=True):
    check: dict[str, Any] | None = None


class Refusal(NamedTuple):
    title: str
    reason: str


class Parsed(NamedTuple):
    lessons: list[Submitted]
    reports: list[Report]
    refused: list[Refusal]


def parse(text: str) -> Parsed:
    try:
        given = object_in(text)
    except ValueError as error:
        problem = str(error) if text.strip() else "nothing came on stdin"
        raise UsageError(f"Nothing was submitted: {problem}. Send {_SHAPE}.") from None
    if not isinstance(given.get("lessons"), list):
        raise UsageError(f"Nothing was submitted: it has no list of `lessons`. Send {_SHAPE}.")
    return parts_of(Received(given["lessons"], given.get("in_force")))


def parts_of(received: Received) -> Parsed:
    """An item of the wrong shape is refused by itself, and does not cost the others."""
    refused: list[Refusal] = []
    reports = received.in_force or []
    return Parsed(
        _converted(received.lessons, Submitted, "lesson", refused),
        _converted(reports if isinstance(reports, list) else [reports], Report, "report", refused),
        refused,
    )


def _converted(items: list[Any], shape: type[_T], noun: str, refused: list[Refusal]) -> list[_T]:
    converted = []
    for number, item in enumerate(items, 1):
        given = {k: v for k, v in item.items() if v is not None} if isinstance(item, dict) else item
        try:
            converted.append(msgspec.convert(given, shape))
        except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
            title = given.get("title") if isinstance(given, dict) else None
            title = one_line(title, 100) if isinstance(title, str) else f"{noun.title()} {number}"
            refused.append(Refusal(title, f"It is not in the shape of a {noun}: {error}."))
    return converted
