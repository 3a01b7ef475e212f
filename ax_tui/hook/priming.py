"""What a session is told when it starts: the accepted lessons that no file already gives it."""

from __future__ import annotations

import json
import os

from ax_tui.core.clients import CLIENTS
from ax_tui.core.places import Place
from ax_tui.hook.loading import Start, has_line, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

HEADING = "Lessons from earlier sessions, accepted by the user in ax:"


class Priming:
    """`reached` maps each experiment to how its lesson got there: `file`, `hook` or `guard`.

    For a trial's control arm that is `withheld`, and for the other arm of a hint's trial `armed`.
    """

    __slots__ = ("lessons", "reached", "text")

    def __init__(self) -> None:
        self.text = ""
        self.lessons: list[str] = []
        self.reached: dict[int, str] = {}


def prime(
    primer: dict[str, Any],
    start: Start,
    *,
    already_sent: Container[int] = (),
    withheld: Container[int] = (),
    reads_guidance: bool = True,
) -> Priming:
    """The primer lists lessons best first. One that does not fit the budget is left out whole."""
    priming, lines = Priming(), [HEADING]
    place = Place(start.folder or ".")
    in_scope = [
        each
        for each in primer["lessons"]
        if place.is_in(each["scope"]) and each.get("client") in (None, start.client)
    ]
    guidance = text_at(start) if in_scope and reads_guidance else b""
    room = primer["budget"] - len(HEADING)
    for lesson in in_scope:
        experiment, line = lesson["experiment"], f"- {lesson['text']}"
        if lesson.get("hint_only"):
            if lesson["trial"]:
                priming.reached[experiment] = "withheld" if experiment in withheld else "armed"
        elif _is_given(lesson, guidance) or _has_skill(lesson["skill"], place.root, start):
            priming.reached[experiment] = "file"
        elif experiment in withheld:
            priming.reached[experiment] = "withheld"
        elif line in lines:  # A guard and the guidance that it backs up have the same words.
            priming.reached[experiment] = "hook"
        elif experiment not in already_sent and len(line) < room:
            room -= len(line) + 1
            lines.append(line)
            priming.lessons.append(lesson["id"])
            priming.reached[experiment] = "hook"
        elif lesson["guard"]:
            priming.reached[experiment] = "guard"
    priming.text = "\n".join(lines) if priming.lessons else ""
    return priming


def _is_given(lesson: dict[str, Any], guidance: bytes) -> bool:
    forms = (lesson["mark"], lesson["text"].rstrip("."), *lesson.get("said", ()))
    return any(has_line(guidance, form) for form in forms) or any(
        has_line(guidance, *each) for each in lesson.get("lines", ())
    )


def _has_skill(name: str, root: str, start: Start) -> bool:
    skills = CLIENTS[start.client].skills
    project = root if skills.reach_subfolders else start.folder
    folders = (
        start.profile,
        *(os.path.expanduser(f"~/{folder}") for folder in skills.home_folders),
        *(f"{project}/{folder}" for folder in skills.project_folders),
    )
    return bool(name) and any(
        os.path.isfile(f"{folder}/skills/{name}/SKILL.md") for folder in folders
    )


def holds_text(transcript: bytes, text: str) -> bool:
    return json.dumps(text, ensure_ascii=False)[1:-1].encode(errors="replace") in transcript
