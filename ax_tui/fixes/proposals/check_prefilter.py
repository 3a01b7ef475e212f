"""Rule out the steps that cannot match a predicate, far more cheaply than by parsing them."""

from itertools import takewhile
from typing import Any

from ax_tui.core.checks.matcher import Step, matches
from ax_tui.core.events import Event
from ax_tui.core.shell.parser import QUOTING
from ax_tui.history.activity import leads
from ax_tui.history.session.timeline import Timeline

_WILDCARDS = frozenset("*?[")
_NOT_LITERAL = frozenset("*?[ " + QUOTING)


def sift(predicate: dict[str, Any], steps: list[Event], timeline: Timeline) -> list[Event]:
    """Every step that matches, and perhaps some that do not."""
    if tools := predicate.get("tool"):
        steps = [step for step in steps if (step.tool or "prompt") in tools]
    if "error" in predicate:
        steps = [step for step in steps if step.output]
    if name := predicate.get("name"):
        names = {step.name for step in steps}
        names = {each for each in names if matches({"name": name}, Step("", name=each))}
        steps = [step for step in steps if step.name in names]
    if branch := predicate.get("branch"):
        names = {step.branch for step in steps}
        names = {name for name in names if matches({"branch": branch}, Step("", branch=name))}
        steps = [step for step in steps if step.branch in names]
    if command := predicate.get("command"):
        lines = timeline.unquoted_lines
        steps = [step for step in steps if step.tool == "shell"]
        for word in _literals([*command.get("starts", ()), *command.get("has", ())]):
            steps = [step for step in steps if word in lines[step.key]]
    if options := predicate.get("any"):
        kept = {event.key for option in options for event in sift(option, steps, timeline)}
        steps = [step for step in steps if step.key in kept]
    return steps


def leads_of(predicate: dict[str, Any]) -> set[str | None]:
    """A step can match only if one of these begins one of its leads. None begins them all."""
    starts = predicate.get("command", {}).get("starts", ())
    if words := list(takewhile(_WILDCARDS.isdisjoint, starts)):
        return {leads.of_words(words)}
    if "name" in predicate and _WILDCARDS.isdisjoint(predicate["name"]):
        return {leads.of_tool(predicate["name"])}
    return {lead for option in predicate.get("any", ()) for lead in leads_of(option)} or {None}


def needles_of(predicate: dict[str, Any]) -> list[list[str]]:
    """A step can match only if its text, unquoted, holds every word of one of these."""
    if "command" in predicate:
        return [_literals(predicate["command"].get("starts", []))]
    if "any" in predicate:
        return [words for option in predicate["any"] for words in needles_of(option)]
    return [[]]


def _literals(words: list[str]) -> list[str]:
    """Last first, as later words are rarer."""
    return [word for word in reversed(words) if _NOT_LITERAL.isdisjoint(word)]
