"""A period's failures and corrections, with each incident under one heading."""

from collections import Counter

from msgspec import Struct

from ax_tui.core import tolls
from ax_tui.core.findings import Friction, Witnessed, witnesses
from ax_tui.core.publishing import shareable, without_homes
from ax_tui.core.text import code, gist, reference
from ax_tui.core.tolls import NO_TOLL, Toll
from ax_tui.store.graph import events
from ax_tui.store.ledger import lesson_sources, repositories


class Trouble(Struct, frozen=True):
    """The friction of one cause, or of all the causes that feed one `lesson`. `event` is the latest.

    `incidents` has when each happened, and what it took.
    """

    title: str
    lesson: str | None
    sessions: int
    incidents: list[tuple[float, Toll]]
    event: int

    @property
    def count(self) -> int:
        return len(self.incidents)

    @property
    def toll(self) -> Toll:
        return tolls.total(toll for _, toll in self.incidents)

    @property
    def ref(self) -> str | None:
        place = events.place_of(self.event)
        return reference(*place) if place else None


def troubles_in(seen: list[Witnessed], by_event: dict[int, Toll]) -> list[Trouble]:
    """The costliest first. `seen` is newest first, and all of it is counted once."""
    lessons = _lessons_fed({witnessed.friction.cause for witnessed in seen})
    groups: dict[tuple[str | None, str], list[Witnessed]] = {}
    for witnessed in seen:
        friction = witnessed.friction
        lesson = lessons.get((friction.cause, witnessed.repository))
        heading = "" if lesson else friction.cause or _likeness(friction)
        groups.setdefault((lesson, heading), []).append(witnessed)
    # Two causes may have the same words, as when two programs print one error.
    titled: dict[tuple[str | None, str], list[Witnessed]] = {}
    for (lesson, _), own in groups.items():
        titled.setdefault((lesson, _usual_words(own)), []).extend(own)
    found = [_trouble(title, lesson, own, by_event) for (lesson, title), own in titled.items()]
    return sorted(found, key=lambda trouble: (-trouble.toll.weight, -trouble.count))


def _lessons_fed(causes: set[str]) -> dict[tuple[str, str], str]:
    """By cause and repository."""
    return {
        (cause, current): lesson
        for cause in causes - {""}
        for place, lesson in lesson_sources.of_cause(cause)
        for current in repositories.current([place])
    }


def _trouble(
    title: str, lesson: str | None, seen: list[Witnessed], by_event: dict[int, Toll]
) -> Trouble:
    found = [witnessed.friction for witnessed in seen]
    latest = max(found, key=lambda friction: friction.at)
    incidents = [(friction.at, by_event.get(friction.event, NO_TOLL)) for friction in found]
    return Trouble(shareable(title), lesson, witnesses(seen), incidents, latest.event)


def _likeness(friction: Friction) -> str:
    """Friction with no cause goes with that which has the same error, or the same words."""
    return (friction.failure.signature if friction.failure else "") or _words_of(friction)


def _usual_words(seen: list[Witnessed]) -> str:
    return Counter(_words_of(witnessed.friction) for witnessed in seen).most_common(1)[0][0]


def _words_of(friction: Friction) -> str:
    """An error line, with the command that printed it unless it names that, or the person's words."""
    if (failure := friction.failure) and friction.kind == "check":
        return f"{code(without_homes(' '.join(failure.start)))} fails"
    if failure and failure.line:
        return code(without_homes(failure.headline), 160)
    if said := friction.rule or friction.phrase:
        return f"“{gist(without_homes(said.text), 160)}”"
    return friction.problem.replace("The user ", "You ", friction.origin == "person")
