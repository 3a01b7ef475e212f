"""Run a lesson's check over stored sessions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ax_tui.core.checks.builders import GUARD_MARK
from ax_tui.core.checks.matcher import Step, Watch, matches
from ax_tui.core.events import Event, key_of
from ax_tui.core.findings import Draft
from ax_tui.fixes.proposals.check_prefilter import needles_of, sift
from ax_tui.history.session.diagnosis import MISUSE
from ax_tui.history.session.timeline import Timeline, timeline_of
from ax_tui.store.database import as_json
from ax_tui.store.graph import check_matches
from ax_tui.store.graph.check_matches import Result
from ax_tui.store.ledger import repositories
from ax_tui.store.ledger.models import Lesson

# `harmless` is a call that matched the mistake and worked all the same: a false alarm.
# `unclear` is one that matched, and failed for some other reason.


class CheckMatch(NamedTuple):
    event: int
    at: float
    result: Result


@dataclass(frozen=True)
class ScopedCheck:
    """A check within a scope. With no `repositories` it applies everywhere."""

    check: dict[str, Any]
    symptom: str
    repositories: tuple[str, ...]

    @classmethod
    def of(cls, draft: Draft, scope: Iterable[str]) -> "ScopedCheck | None":
        if draft.check is None:
            return None
        return cls(draft.check, draft.symptom, tuple(repositories.current(scope)))

    @classmethod
    def for_lesson(cls, lesson: Lesson) -> "ScopedCheck | None":
        return cls.of(lesson.draft, lesson.repositories if lesson.repository else ())

    @cached_property
    def key(self) -> int:
        return key_of(as_json(self.check), self.symptom, *self.repositories)

    def covers(self, repository: str | None) -> bool:
        return not self.repositories or repository in self.repositories

    def candidates(self) -> list[int]:
        """The sessions in scope in which the check may apply, newest first."""
        return check_matches.candidates(needles_of(self.check["when"]), self.repositories)

    def finds_a_mistake(self) -> bool:
        found = (
            match for number in self.candidates() for match in self.matches_in(timeline_of(number))
        )
        return any(match.result == "mistake" for match in found)

    def matches_in(self, timeline: Timeline) -> list[CheckMatch]:
        """Every match of the mistake, and the last time that it was done right."""
        possible = sift(self.check["when"], timeline.steps, timeline)
        if not possible:
            return []
        if "without" in self.check["mistake"]:
            seen = list(self._in_order(timeline, possible))
        else:
            seen = list(self._latest_first(timeline, possible))[::-1]
        right = [match for match in seen if match.result == "right"]
        return [match for match in seen if match.result != "right"] + right[-1:]

    def _latest_first(self, timeline: Timeline, possible: list[Event]) -> Iterator[CheckMatch]:
        """Once it has been seen done right, only what may be the mistake needs a look."""
        suspects = {event.key for event in sift(self.check["mistake"], possible, timeline)}
        watch, was_right = Watch(self.check), False
        for event in reversed(possible):
            if (not was_right or event.key in suspects) and (
                seen := self._see(watch, timeline, event)
            ):
                was_right |= seen.result == "right"
                yield seen

    def _in_order(self, timeline: Timeline, possible: list[Event]) -> Iterator[CheckMatch]:
        """Of the other steps, only one that may change what is owed needs a look."""
        watch, asked = Watch(self.check), {event.key for event in possible}
        settles, incurs = (
            {
                event.key
                for event in sift(self.check["mistake"]["without"][part], timeline.steps, timeline)
            }
            for part in ("step", "since")
        )
        for event in timeline.steps:
            matters = event.key in asked or event.key in (settles if watch.owed else incurs)
            if matters and (seen := self._see(watch, timeline, event)):
                yield seen

    def _see(self, watch: Watch, timeline: Timeline, event: Event) -> CheckMatch | None:
        step = step_of(timeline, event)
        applies, mistake = watch.see(step)
        if not applies:
            return None
        result = self._result(timeline, event, step) if mistake else "right"
        return CheckMatch(event.key, event.at, result)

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
