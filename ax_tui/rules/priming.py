"""What a session is told when it starts: the accepted lessons that no file already gives it."""

from __future__ import annotations

import json
import os

from ax_tui.rules.places import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from typing import Any

HEADING = "Lessons from earlier sessions, accepted by the user in ax:"
MANUAL = ".ax/MANUAL.md"
AGENTS_WITHOUT_GUIDANCE = ("Explore", "Plan")


class Priming:
    """`reached` maps each experiment to how its lesson got there: `file`, `hook` or `guard`.

    For a trial's control arm that is `withheld`.
    """

    __slots__ = ("lessons", "reached", "text")

    def __init__(self) -> None:
        self.text = ""
        self.lessons: list[str] = []
        self.reached: dict[int, str] = {}


def prime(
    primer: dict[str, Any],
    place: Place,
    client: str,
    profile: str,
    *,
    already_sent: Container[int] = (),
    withheld: Container[int] = (),
    reads_guidance: bool = True,
) -> Priming:
    """The primer lists lessons best first. One that does not fit the budget is left out whole."""
    priming, lines = Priming(), [HEADING]
    in_scope = [each for each in primer["lessons"] if place.is_in(each["scope"])]
    guidance = _guidance(place.root, client, profile) if in_scope and reads_guidance else b""
    room = primer["budget"] - len(HEADING)
    for lesson in in_scope:
        experiment, line = lesson["experiment"], f"- {lesson['text']}"
        if _is_given(lesson, guidance) or _has_skill(lesson["skill"], place.root, client, profile):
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


def loaded_guidance(root: str, client: str, profile: str) -> list[str]:
    """The guidance files that a client loads in a checkout. Some may not exist."""
    if client == "codex":
        overrides = {folder: f"{folder}/AGENTS.override.md" for folder in (profile, root)}
        return [
            path if os.path.isfile(path) else f"{folder}/AGENTS.md"
            for folder, path in overrides.items()
        ]
    own = [f"{root}/{name}" for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")]
    files = [f"{profile}/CLAUDE.md", *own, f"{root}/.claude/rules/ax.md"]
    # Claude Code reads AGENTS.md when it has no file of its own there, or when that imports it.
    if not any(map(os.path.isfile, own)) or any(
        b"AGENTS.md" in imports_in(read_start(path)) for path in own
    ):
        files.append(f"{root}/AGENTS.md")
    return files


def imports_in(content: bytes) -> list[bytes]:
    """The files that a CLAUDE.md pulls in with `@`. Those named in code do not count."""
    prose = b" ".join(content.removeprefix(b"\xef\xbb\xbf").split(b"`")[::2])
    return [word[1:].removeprefix(b"./") for word in prose.split() if word.startswith(b"@")]


def _guidance(root: str, client: str, profile: str) -> bytes:
    """With its white space made even, so that wrapped lines can be compared."""
    loaded = b" ".join(map(read_start, loaded_guidance(root, client, profile)))
    if client == "claude" and any(each.endswith(MANUAL.encode()) for each in imports_in(loaded)):
        loaded += b" " + read_start(f"{root}/{MANUAL}")
    return b" ".join(loaded.split())


def _is_given(lesson: dict[str, Any], guidance: bytes) -> bool:
    forms = (lesson["mark"], lesson["text"].rstrip("."), *lesson.get("said", ()))
    return any(each.encode(errors="replace") in guidance for each in forms)


def _has_skill(name: str, root: str, client: str, profile: str) -> bool:
    folders = (profile, f"{root}/{'.claude' if client == 'claude' else '.agents'}")
    return bool(name) and any(
        os.path.isfile(f"{folder}/skills/{name}/SKILL.md") for folder in folders
    )


def holds_text(transcript: bytes, text: str) -> bool:
    return json.dumps(text, ensure_ascii=False)[1:-1].encode(errors="replace") in transcript


def read_start(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(1 << 20)
    except OSError:
        return b""
