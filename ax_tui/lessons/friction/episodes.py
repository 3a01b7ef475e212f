"""Which turns of a session were spent on a mistake, leaving out the other work in between."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from ax_tui.core.events import Event
from ax_tui.core.findings import Failure, Friction
from ax_tui.core.language import speech
from ax_tui.core.shell import commands as cmd
from ax_tui.history.session.timeline import Timeline

# With no recovery in sight, this many turns are searched for a look into the error.
TURNS_LOOKED_INTO = 8


def episode_of(friction: Friction, timeline: Timeline, places: dict[int, int]) -> list[Event]:
    """The agent's turns that it took, and the person's. `places` has each event's index by key."""
    if friction.event not in places:
        return []
    index = places[friction.event]
    if friction.kind == "correction":
        return list(_correction(friction, timeline, index))
    if friction.failure and _is_a_mistake(friction, friction.failure):
        recovery = places.get(friction.failure.recovered_by)
        return list(_failure(friction.failure, timeline, index, recovery))
    return []


def _is_a_mistake(friction: Friction, failure: Failure) -> bool:
    """A red test is the work, unless running it another way mended it. A bare exit code is an answer."""
    if friction.kind == "check":
        return bool(friction.remedy)
    return friction.is_told and failure.symptom not in ("unclear", "network")


def _failure(
    failure: Failure, timeline: Timeline, index: int, recovery: int | None
) -> Iterator[Event]:
    """The call that worked is left out, as the job needed it anyway."""
    failed = timeline.events[index]
    yield failed
    later = timeline.events[index + 1 : recovery or index + 1 + TURNS_LOOKED_INTO]
    has_moved_on = False
    for event in later:
        if event.kind != "call":
            if recovery and event.is_typed and not (has_moved_on or timeline.role):
                yield event
        elif _is_about(event, failed, failure, timeline) and (recovery or _looks(event, timeline)):
            has_moved_on |= event.tool == "edit" and event.outcome == "ok"
            yield event
        elif recovery:
            has_moved_on = True
        else:
            return


def _is_about(call: Event, failed: Event, failure: Failure, timeline: Timeline) -> bool:
    """It names what failed or what the error blames, or is a step that mended it."""
    if failed.tool != "shell":
        return bool(failed.text) and call.text == failed.text
    if call.paths:
        return any(_names(failure.line, posixpath.basename(path)) for path in call.paths)
    diagnosis = timeline.diagnosis(failed)
    names = [" ".join(change.new) for change in failure.changes if change.kind == "step"]
    names.append(diagnosis.subject if diagnosis else "")
    if not all(map(cmd.is_look_around, timeline.commands(failed))):
        names.append(" ".join(failure.start))
    return any(_names(call.text, name) for name in names)


def _names(text: str, name: str) -> bool:
    return len(name) > 1 and name in text and bool(re.search(_alone(name), text))


def _alone(name: str) -> str:
    return rf"(?<![\w-]){re.escape(name)}(?![\w-])"


def _looks(call: Event, timeline: Timeline) -> bool:
    return call.tool in ("read", "search") or any(
        cmd.asks_for_help(command) or cmd.program(command) in ("which", "type", "whereis")
        for command in timeline.commands(call)
    )


def _correction(friction: Friction, timeline: Timeline, index: int) -> Iterator[Event]:
    said = timeline.events[index]
    before = list(takewhile(_is_no_prompt, reversed(timeline.events[:index])))
    if said.kind == "prompt" and not before:
        return  # An instruction given in advance corrects nothing.
    yield said
    if said.kind != "prompt":
        return
    stopped = [event for event in before if event.outcome in ("rejected", "interrupted")][:1]
    unwanted = friction.rule.over if friction.rule else ""
    wrong = [event for event in before if event.tool == "shell" and _names(event.text, unwanted)]
    objects = speech.corrects(said.text)
    if stopped or wrong or objects or before[0].kind == "interrupt":
        after = list(takewhile(_is_no_prompt, timeline.events[index + 1 :]))
        lost = [*stopped, *wrong, *_done_again(timeline, before, after)]
        answer = [event for event in after if objects and event.kind in ("call", "reply")][:1]
        yield from lost or answer


def _is_no_prompt(event: Event) -> bool:
    return event.kind != "prompt"


def _done_again(timeline: Timeline, before: list[Event], after: list[Event]) -> Iterator[Event]:
    """The same file edited or the same command run, but no more often than the first time."""
    done = Counter(
        job for event in before if event.outcome == "ok" for job in _jobs(event, timeline)
    )
    for event in after:
        if again := [job for job in _jobs(event, timeline) if done[job] > 0]:
            done.subtract(again)
            yield event


def _jobs(event: Event, timeline: Timeline) -> list[str]:
    if event.tool == "edit":
        return event.paths
    return [] if all(map(cmd.is_look_around, timeline.commands(event))) else [event.text]
