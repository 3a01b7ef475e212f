"""Run a lesson's check over stored sessions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ax_tui.core.events import Event, key_of
from ax_tui.core.findings import Draft
from ax_tui.friction.diagnosis import MISUSE
from ax_tui.friction.timeline import Timeline, timeline_of
from ax_tui.friction.wording import GUARD_MARK
from ax_tui.rules.checks import Step, Watch, matches
from ax_tui.store import repositories
from ax_tui.store.database import array, as_json, graph
from ax_tui.store.ledger import Lesson

# `harmless` is a call that matched the mistake and worked all the same: a false alarm.
# `unclear` is one that matched, and failed for some other reason.
Result = Literal["right", "mistake", "harmless", "unclear", "prevented"]
_EDITS = {"tool": ["edit"]}


class Sighting(NamedTuple):
    event: int
    at: float
    result: Result


@dataclass(frozen=True)
class Tracked:
    """A check within a scope. With no `repositories` it applies everywhere."""

    check: dict[str, Any]
    symptom: str
    repositories: tuple[str, ...]

    @classmethod
    def of(cls, draft: Draft, scope: Iterable[str]) -> "Tracked | None":
        if draft.check is None:
            return None
        return cls(draft.check, draft.symptom, tuple(repositories.current(scope)))

    @classmethod
    def for_lesson(cls, lesson: Lesson) -> "Tracked | None":
        return cls.of(lesson.draft, lesson.repositories if lesson.repository else ())

    @cached_property
    def key(self) -> int:
        return key_of(as_json(self.check), self.symptom, *self.repositories)

    @cached_property
    def needles(self) -> list[list[str]]:
        """A step can match only if it holds every word of one of these. Far cheaper than parsing."""
        return needles_of(self.check["when"])

    def covers(self, repository: str | None) -> bool:
        return not self.repositories or repository in self.repositories

    def candidates(self) -> list[int]:
        """The sessions in scope in which the check may apply, newest first."""
        tests = [" AND ".join(["instr(text, ?)"] * len(words)) or "1" for words in self.needles]
        return graph.column(
            f"""SELECT number FROM session
                WHERE (? OR repository IN (SELECT value FROM json_each(?)))
                  AND EXISTS (SELECT 1 FROM event WHERE session = session.number
                              AND kind IN ('call', 'prompt') AND ({" OR ".join(tests)}))
                ORDER BY started_at DESC""",
            not self.repositories,
            array(self.repositories),
            *(word for words in self.needles for word in words),
        )

    def finds_a_mistake(self) -> bool:
        found = (
            each for number in self.candidates() for each in self.sightings(timeline_of(number))
        )
        return any(each.result == "mistake" for each in found)

    def sightings(self, timeline: Timeline) -> list[Sighting]:
        """Every match of the mistake, and the last time that it was done right."""
        if not any(all(map(timeline.text_of_steps.__contains__, words)) for words in self.needles):
            return []
        watch, found, right = Watch(self.check), [], []
        for event in self._worth_a_look(timeline):
            step = step_of(timeline, event)
            applies, mistake = watch.see(step)
            result = self._result(timeline, event, step) if mistake else "right"
            if result != "right":
                found.append(Sighting(event.key, event.at, result))
            elif applies:
                right = [Sighting(event.key, event.at, result)]
        return found + right

    def _worth_a_look(self, timeline: Timeline) -> Iterator[Event]:
        needles = self.needles
        if order := self.check["mistake"].get("without"):
            needles = (
                needles
                + needles_of(order["step"])
                + (needles_of(order["since"]) if order["since"] != _EDITS else [])
            )
        firsts = [(words[0] if words else "", words[1:]) for words in needles]
        name = self.check["when"].get("name", "*")
        for event in (
            timeline.steps if "*" in name else (e for e in timeline.steps if e.name == name)
        ):
            if order and event.tool == "edit":
                yield event
                continue
            text = event.text
            for first, rest in firsts:
                if first in text and all(map(text.__contains__, rest)):
                    yield event
                    break

    def _result(self, timeline: Timeline, event: Event, step: Step) -> Result:
        if event.outcome == "denied" and GUARD_MARK in event.output:
            return "prevented"
        if not self.symptom or matches({"error": self.symptom}, step):
            return "mistake"
        diagnosis = timeline.diagnosis(event)
        if diagnosis is None or diagnosis.symptom == "work":
            return "harmless" if event.outcome == "ok" or diagnosis else "unclear"
        # The same mistake in other words, as from another shell or a newer version.
        blamed = Step("shell", commands=diagnosis.suspects)
        return (
            "mistake"
            if diagnosis.symptom in MISUSE and matches(self.check["mistake"], blamed)
            else "unclear"
        )


def step_of(timeline: Timeline, event: Event) -> Step:
    return Step(
        event.tool or "prompt",
        event.text,
        name=event.name,
        arguments=event.arguments,
        paths=event.paths,
        branch=event.branch,
        outcome=event.outcome,
        error=event.output,
        commands=timeline.commands(event),
    )


def needles_of(predicate: dict[str, Any]) -> list[list[str]]:
    if "command" in predicate:
        words = predicate["command"].get("starts", ())
        return [[word for word in reversed(words) if not set(word) & set("*?[ \\")]]
    if "any" in predicate:
        return [words for option in predicate["any"] for words in needles_of(option)]
    return [[]]
