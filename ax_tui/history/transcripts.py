"""One session's turns, and what they touched."""

import os
import re

from ax_tui.core.events import Event
from ax_tui.history.sessions import SessionView
from ax_tui.sources.registry import read_output
from ax_tui.store import events, frictions

_SKILL_FILE = re.compile(r"skills/(?:[\w.-]+/)*([\w.:-]+)/SKILL\.md")
_TYPED_SKILL = re.compile(r"[/$]([a-z][\w:-]*)(?:\s|$)")


def turns_of(session: SessionView) -> list[Event]:
    return events.events_of(session.number, session.id)


def friction_by_turn(session: SessionView) -> dict[int, str]:
    """What went wrong, by the key of the turn in which it did."""
    return {each.event: each.quote for each in frictions.of_session(session.number)}


def output_of(session: SessionView, call: Event) -> str | None:
    """A call's output, or None once the client has deleted the transcript that held it."""
    if call.output_at is None:
        return call.output
    path = events.file_of(call)
    output = path and read_output(session.client, os.fsdecode(path), call.output_at, call.call_id)
    return output if isinstance(output, str) else call.output or None


def files_edited(turns: list[Event]) -> list[str]:
    edits = (turn for turn in turns if turn.tool == "edit" and turn.outcome == "ok")
    return list(dict.fromkeys(path for edit in edits for path in edit.paths))


def skills_used(turns: list[Event]) -> list[str]:
    """Called by the model, typed by the person or, as Codex does it, read from their files."""
    names = []
    for turn in turns:
        if turn.tool == "skill" and turn.outcome == "ok":
            names.append(turn.text)
        elif turn.kind == "prompt" and (typed := _TYPED_SKILL.match(turn.text)):
            names.append(typed[1])
        elif turn.tool in ("shell", "read") and turn.outcome == "ok":
            names += _SKILL_FILE.findall(turn.text)
    return list(dict.fromkeys(names))
