"""A step that the person has to ask for after the work, session after session.

A reminder is known by what followed it: the agent updated the document, or ran the check, that
the person had named. That holds whatever the wording, and in any language.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from ax_tui.core.events import Event
from ax_tui.core.findings import Draft, Friction, Witnessed, fixes_by_support, witnesses
from ax_tui.core.text import code, one_line
from ax_tui.core.words import keywords
from ax_tui.friction import commands as cmd
from ax_tui.friction import gates
from ax_tui.friction.timeline import Timeline
from ax_tui.friction.wording import slug

NAME = "reminder"
MAX_PROMPT = 300
CALLS_AHEAD = 12
MIN_WITNESSES = 3
_DOCUMENTS = (".md", ".mdx", ".rst", ".txt", ".adoc")
# The agent's own notes, and words too common to name one thing.
_NAMES_NOTHING = keywords(
    "claude agents memory plan index skill doc notes readme test build check run lint"
)
_DATED = re.compile(r"\d+")


def detect(timeline: Timeline) -> Iterator[Friction]:
    has_worked = False
    for index, event in enumerate(timeline.events):
        has_worked |= event.tool == "edit"
        if (
            event.kind != "prompt"
            or not has_worked
            or len(event.text) > MAX_PROMPT
            or event.text.startswith(tuple("/$"))
        ):
            continue
        said = keywords(event.text) - _NAMES_NOTHING
        following = takewhile(lambda each: each.kind != "prompt", timeline.events[index + 1 :])
        calls = [each for each in following if each.outcome in ("ok", "failed")][:CALLS_AHEAD]
        for term, action in {
            term: action for call in reversed(calls) for term, action in _done(timeline, call, said)
        }.items():
            quote = f"The user had to ask: “{one_line(event.text, 140)}”"
            yield Friction(
                NAME,
                f"reminder:{term}",
                event.key,
                event.at,
                quote,
                action,
                origin="person",
                is_told=False,
            )


def _done(timeline: Timeline, call: Event, said: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Each named thing that this call dealt with, and how: `edit PATH` or `run COMMAND`."""
    for path in map(timeline.relative, call.paths if call.tool == "edit" else ()):
        folder, _, name = path.rpartition("/")
        if path.endswith(_DOCUMENTS) and not path.startswith("/"):
            in_name = said & keywords(name.rpartition(".")[0])
            for term in in_name:
                yield term, f"edit {_DATED.sub('*', path)}"
            for term in (said - in_name) & keywords(folder.rpartition("/")[2]):
                yield term, f"edit {folder}/"
    if call.tool == "shell" and any(term in call.text for term in said):
        for command in filter(cmd.is_verification, timeline.commands(call)):
            for term in said & keywords(cmd.head(command)[-1]):
                yield term, f"run {' '.join(cmd.head(command))}"


def draft(seen: list[Witnessed]) -> Draft | None:
    fix, support = fixes_by_support(seen)[0]
    if witnesses(seen) < MIN_WITNESSES or support < 2:
        return None
    verb, _, target = fix.partition(" ")
    if verb == "run":
        instruction, condition = f"Run {code(target)} before saying that the work is done", ""
    else:
        action = (
            f"Add or update the entry in {code(target)}"
            if target.endswith("/")
            else f"Update {code(target)}"
        )
        instruction, condition = (
            f"{action} before saying that the work is done",
            ", whenever the change bears on it",
        )
    return Draft(
        title=instruction,
        text=f"{instruction}{condition}. The user keeps having to ask for this.",
        name=slug("before finishing", "run" if verb == "run" else "update", target),
        when="before committing, or saying that the work is done",
        steps=[f"{instruction}{condition}.", "Say that you have, or why it was not needed."],
        check=gates.before_commit(target.split()) if verb == "run" else None,
        prefer=target,
    )
