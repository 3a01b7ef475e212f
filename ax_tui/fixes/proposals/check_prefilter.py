"""Rule out the steps that cannot match a predicate, far more cheaply than by parsing them."""

from typing import Any

from ax_tui.core.checks.matcher import Step, matches
from ax_tui.core.events import Event
from ax_tui.core.shell.parser import QUOTING
from ax_tui.history.session.timeline import Timeline

_NOT_LITERAL = frozenset("*?[ " + QUOTING)


def sift(predicate: dict[str, Any], steps: list[Event], timeline: Timeline) -> list[Event]:
    """Every step that matches, and perhaps some that do not."""
    if tools := predicate.get("tool"):
        steps = [each for each in steps if (each.tool or "prompt") in tools]
    if "error" in predicate:
        steps = [each for each in steps if each.output]
    if name := predicate.get("name"):
        names = {each.name for each in steps}
        names = {each for each in names if matches({"name": name}, Step("", name=each))}
        steps = [each for each in steps if each.name in names]
    if branch := predicate.get("branch"):
        names = {each.branch for each in steps}
        names = {each for each in names if matches({"branch": branch}, Step("", branch=each))}
        steps = [each for each in steps if each.branch in names]
    if command := predicate.get("command"):
        lines = timeline.unquoted_lines
        steps = [each for each in steps if each.tool == "shell"]
        for word in _literals([*command.get("starts", ()), *command.get("has", ())]):
            steps = [each for each in steps if word in lines[each.key]]
    if options := predicate.get("any"):
        kept = {each.key for option in options for each in sift(option, steps, timeline)}
        steps = [each for each in steps if each.key in kept]
    return steps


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
