"""Where a session used a skill, and how the calls after it went."""

import re
from itertools import takewhile
from typing import NamedTuple

from ax_tui.core.events import Event

CALLS_AFTER = 20
_SKILL_FILE = re.compile(
    r"(?:plugins/cache/[\w.-]+/([\w.-]+)/[\w.+-]+/)?skills/(?:[\w.-]+/)*([\w.:-]+)/SKILL\.md"
)
_READS = re.compile(r"\b(?:cat|sed -n|head|nl|bat|Get-Content)\b(?! *>)")
_TYPED = re.compile(
    r"^/([a-z][\w:-]*)(?=\s|$)|(?<!\S)\$([a-z][a-z0-9]*(?:[-:][a-z0-9]+)+)\b|^\$([a-z]\w+)"
)


class SkillUse(NamedTuple):
    name: str
    event: int
    at: float
    calls_after: int
    failures_after: int


def skills_in(event: Event) -> list[str]:
    """Called by the model, typed by the person or, as Codex does it, read from their files."""
    if event.kind == "prompt":
        return ["".join(groups) for groups in _TYPED.findall(event.text[:500])]
    if event.outcome != "ok":
        return []
    if event.tool == "skill":
        return [event.text] if event.text else []
    if "SKILL.md" in event.text and (
        event.tool == "read" or (event.tool == "shell" and _READS.search(event.text))
    ):
        return [":".join(filter(None, parts)) for parts in _SKILL_FILE.findall(event.text)]
    return []


def skill_uses(events: list[Event]) -> list[SkillUse]:
    """Typing a skill's name and then loading it is one use. Reading one to edit it is none."""
    uses: list[SkillUse] = []
    since_prompt = 0
    edited = " ".join(
        event.text for event in events if event.tool == "edit" and "SKILL.md" in event.text
    )
    for index, event in enumerate(events):
        if event.kind == "prompt":
            since_prompt = len(uses)
        for name in skills_in(event):
            if event.tool in ("read", "shell") and f"/{_bare(name)}/SKILL.md" in edited:
                continue
            alike = (n for n in range(since_prompt, len(uses)) if _are_one(name, uses[n].name))
            if (earlier := next(alike, None)) is not None:
                uses[earlier] = uses[earlier]._replace(name=max(uses[earlier].name, name, key=len))
                continue
            ahead = events[index + 1 : index + 4 * CALLS_AFTER]
            following = takewhile(lambda event: event.kind != "prompt", ahead)
            calls = [event for event in following if event.kind == "call"][:CALLS_AFTER]
            failures = sum(call.outcome == "failed" for call in calls)
            uses.append(SkillUse(name, event.key, event.at, len(calls), failures))
    return uses


def _are_one(name: str, other: str) -> bool:
    """The same, with or without a prefix. Under two prefixes they are two skills."""
    return name in (other, _bare(other)) or _bare(name) == other


def _bare(name: str) -> str:
    return name.rpartition(":")[2]
