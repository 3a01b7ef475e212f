"""What a writer hands in, before any of it is trusted."""

from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from ax_tui.core.errors import UsageError
from ax_tui.core.json_text import object_in
from ax_tui.core.text import one_line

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


class Answer(Struct):
    """What a back end is asked for. A check is left out, as no strict schema can describe one."""

    lessons: list[Written]


class Received(Struct):
    lessons: list[Any]


class Submitted(Written, kw_only=True):
    check: dict[str, Any] | None = None


class Refusal(NamedTuple):
    title: str
    reason: str


def parse(text: str) -> tuple[list[Submitted], list[Refusal]]:
    try:
        items = object_in(text).get("lessons")
    except ValueError as error:
        problem = str(error) if text.strip() else "nothing came on stdin"
        raise UsageError(f"Nothing was submitted: {problem}. Send {_SHAPE}.") from None
    if not isinstance(items, list):
        raise UsageError(f"Nothing was submitted: it has no list of `lessons`. Send {_SHAPE}.")
    return lessons_in(items)


def lessons_in(items: list[Any]) -> tuple[list[Submitted], list[Refusal]]:
    """A lesson of the wrong shape is refused by itself, and does not cost the others."""
    lessons, refused = [], []
    for number, item in enumerate(items, 1):
        given = {k: v for k, v in item.items() if v is not None} if isinstance(item, dict) else item
        try:
            lessons.append(msgspec.convert(given, Submitted))
        except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
            title = given.get("title") if isinstance(given, dict) else None
            title = one_line(title, 100) if isinstance(title, str) else f"Lesson {number}"
            refused.append(Refusal(title, f"It is not in the shape of a lesson: {error}."))
    return lessons, refused
