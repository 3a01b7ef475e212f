"""Run a lesson's check over stored sessions."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ax_tui.core.checks.builders import GUARD_MARK
from ax_tui.core.checks.doubts import folder_of
from ax_tui.core.checks.duties import orders_of
from ax_tui.core.checks.matcher import Step, Watch, matches
from ax_tui.core.events import Event, key_of
from ax_tui.core.findings import Draft
from ax_tui.core.markdown import spans_in
from ax_tui.core.places import Place
from ax_tui.core.shell.bypass import advised_parts
from ax_tui.core.shell.parser import is_unresolved
from ax_tui.fixes.proposals.check_prefilter import leads_of, sift
from ax_tui.fixes.proposals.stand_ins import stand_ins
from ax_tui.history.session.diagnosis import MISUSE
from ax_tui.history.session.scripts import Scripts
from ax_tui.history.session.timeline import Timeline, timeline_of
from ax_tui.store.database import as_json
from ax_tui.store.graph import leads
from ax_tui.store.graph.check_matches import Result
from ax_tui.store.ledger import repositories
from ax_tui.store.ledger.models import Lesson

# Raising it has every check run over history again.
MATCHING = "3"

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
    rests_on_an_error: bool = False
    # The commands that the lesson says to run, by how each begins.
    advised: tuple[str, ...] = field(default=(), compare=False)
    _stand_ins: dict[str, list[dict[str, Any]]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, draft: Draft, scope: Iterable[str]) -> "ScopedCheck | None":
        if draft.check is None:
            return None
        advised = tuple(spans_in(" ".join(advised_parts(draft.text))))
        places = tuple(repositories.current(scope))
        return cls(draft.check, draft.symptom, places, draft.rests_on_an_error, advised)

    @classmethod
    def for_lesson(cls, lesson: Lesson) -> "ScopedCheck | None":
        return cls.of(lesson.draft, lesson.repositories if lesson.repository else ())

    @cached_property
    def key(self) -> int:
        return key_of(
            MATCHING,
            as_json(self.check),
            self.symptom,
            str(self.rests_on_an_error),
            *self.repositories,
        )

    @cached_property
    def leads(self) -> set[str | None]:
        return leads_of(self.check["when"])

    def candidates(self) -> list[int]:
        """The sessions in scope in which the check may apply, newest first."""
        found = (leads.sessions_with(lead, self.repositories) for lead in self.leads)
        return leads.newest_first(leads.unknown_sessions(self.repositories).union(*found))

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

    def watch_for(self, timeline: Timeline) -> Watch:
        """Set up as the guard's is."""
        if timeline.checkout not in self._stand_ins:
            self._stand_ins[timeline.checkout] = stand_ins(self.check, Scripts(timeline.checkout))
        return Watch(
            self.check,
            rests_on_an_error=self.rests_on_an_error,
            is_scoped=bool(self.repositories),
            stand_ins=self._stand_ins[timeline.checkout],
        )

    def _latest_first(self, timeline: Timeline, possible: list[Event]) -> Iterator[CheckMatch]:
        """Once it has been seen done right, only what may be the mistake needs a look."""
        suspects = {event.key for event in sift(self.check["mistake"], possible, timeline)}
        watch, was_right = self.watch_for(timeline), False
        for event in reversed(possible):
            if (not was_right or event.key in suspects) and (
                seen := self._see(watch, timeline, event)
            ):
                was_right |= seen.result == "right"
                yield seen

    def _in_order(self, timeline: Timeline, possible: list[Event]) -> Iterator[CheckMatch]:
        """Of the other steps, only one that may change what is owed needs a look."""
        watch, asked = self.watch_for(timeline), {event.key for event in possible}
        incurs, settles = (
            {
                event.key
                for order in orders_of(self.check)
                for event in sift(order[part], timeline.steps, timeline)
            }
            for part in ("since", "step")
        )
        for event in timeline.steps:
            may_settle = watch.owed and (event.tool == "shell" or event.key in settles)
            matters = may_settle or event.key in asked or event.key in incurs
            if matters and (seen := self._see(watch, timeline, event)):
                yield seen

    def _see(self, watch: Watch, timeline: Timeline, event: Event) -> CheckMatch | None:
        step = step_of(timeline, event)
        if (self.repositories or watch.orders) and watch.is_foreseen:
            here = [c for c in step.commands if _is_here(timeline, event, folder_of(c, {}))]
            if not (
                here if step.commands else all(_is_here(timeline, event, p) for p in step.paths[:1])
            ):
                return None
            step = step.narrowed_to(here)
        applies, mistake = watch.see(step)
        if not applies:
            return None
        if mistake:
            return CheckMatch(event.key, event.at, self._result(timeline, event, step))
        if watch.orders or not matches(self.check["mistake"], step):
            has_backfired = self._has_backfired(timeline, event)
            return CheckMatch(event.key, event.at, "backfired" if has_backfired else "right")
        # A guard would have let it through. It is no false alarm, but the error may still have come.
        if self.symptom and matches({"error": self.symptom}, step):
            return CheckMatch(event.key, event.at, "mistake")
        return CheckMatch(event.key, event.at, "right") if timeline.succeeded(event) else None

    def _has_backfired(self, timeline: Timeline, event: Event) -> bool:
        """Whether the call did as the lesson says, and that very command could not be run."""
        diagnosis = timeline.diagnosis(event)
        if diagnosis is None or diagnosis.symptom not in MISUSE - {"unmatched_glob"}:
            return False
        blamed = (" ".join([*suspect.argv, ""]) for suspect in diagnosis.suspects)
        return any(line.startswith(f"{start} ") for line in blamed for start in self.advised)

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


def _is_here(timeline: Timeline, event: Event, path: str) -> bool:
    """In the session's clone. One that is unresolved is left to the matcher."""
    if is_unresolved(path) or timeline.in_project(path or ".", event.cwd) is not None:
        return True
    path = os.path.join(timeline.cwd, event.cwd, os.path.expanduser(path))
    clone = Place(path).common_folder
    return bool(clone) and clone == Place(timeline.checkout).common_folder


def step_of(timeline: Timeline, event: Event) -> Step:
    step = Step(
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
    step.is_at_top = lambda command: (
        timeline.in_project(folder_of(command, {}) or ".", event.cwd) == ""
    )
    return step
