"""Lessons as the front ends show them, whether or not they have been proposed yet."""

from typing import Literal

from msgspec import Struct

from ax_tui.core.errors import AxError
from ax_tui.core.findings import Confidence, Draft
from ax_tui.core.next_steps import step
from ax_tui.core.text import has_words
from ax_tui.fixes.experiments.listing import ExperimentView, view_of
from ax_tui.lessons.learning.verifier import is_refuted
from ax_tui.store.ledger import experiments, lessons, proposals, repositories
from ax_tui.store.ledger.models import Experiment, Lesson

STAGES: dict[Confidence, str] = {"low": "recorded", "medium": "recurring", "high": "procedure"}
Standing = Literal["in force", "proposed", "noted", "skipped", "retired"]
_STANDINGS: dict[str | None, Standing] = {
    "accepted": "in force",
    "open": "proposed",
    None: "noted",
    "skipped": "skipped",
    "rejected": "retired",
}


class LessonView(Struct, frozen=True):
    """One that is only `noted` has too few witnesses to have a `sig`."""

    id: str
    draft: Draft
    sessions: int
    repository: str | None
    last_at: float
    standing: Standing
    sig: str | None
    experiment: ExperimentView | None

    @property
    def confidence(self) -> Confidence:
        return self.draft.confidence_with(self.sessions)

    @property
    def verdict(self) -> str | None:
        """The locked one, or else ax's suggestion."""
        return (self.experiment.locked or self.experiment.suggested) if self.experiment else None


def list_lessons(
    repository: str | None = None, matching: str = "", with_retired: bool = False, since: float = 0
) -> list[LessonView]:
    """Those in force first, and then by witnesses. A `repository` has its own, and the user's."""
    in_force = experiments.running()
    running = {experiment.lesson: view_of(experiment) for experiment in in_force}
    fixes = proposals.fixes()
    checkouts, views = repositories.main_checkouts(), []
    for lesson in lessons.unmerged():
        proposal, experiment = fixes.get(lesson.id), running.get(lesson.id)
        holds_up = lesson.supported and not (proposal and is_refuted(proposal.backtest))
        # One that is in force goes where it was accepted for, which may not be where it was learnt.
        places = _reach_of(lesson.id, in_force) if experiment else _learnt_in(lesson)
        applies = repository is None or not places or repository in repositories.current(places)
        if (holds_up or experiment) and applies and not lesson.draft.is_correction:
            standing = (
                "in force" if experiment else _STANDINGS[proposal.status if proposal else None]
            )
            draft = experiment.draft if experiment else lesson.draft
            home = lesson.repository if lesson.repository in places else next(iter(places), "")
            place = checkouts.get(home or "")
            views.append(
                LessonView(
                    lesson.id,
                    draft,
                    lesson.witnesses,
                    place,
                    lesson.last_at,
                    standing,
                    proposal.sig if proposal else None,
                    experiment,
                )
            )
    views = [
        lesson
        for lesson in views
        if (with_retired or lesson.standing != "retired")
        and lesson.last_at >= since
        and has_words(f"{lesson.draft.text} {lesson.standing} {lesson.id}", matching)
    ]
    return sorted(
        views,
        key=lambda lesson: (
            lesson.standing == "retired",
            lesson.standing != "in force",
            -lesson.sessions,
            -lesson.last_at,
            lesson.id,
        ),
    )


def _learnt_in(lesson: Lesson) -> list[str]:
    return [lesson.repository, *lesson.repositories] if lesson.repository else []


def _reach_of(lesson: str, in_force: list[Experiment]) -> list[str]:
    """Empty if any of its fixes is the user's own, and so every project's."""
    scopes = [experiment.repositories for experiment in in_force if experiment.lesson == lesson]
    return [place for scope in scopes for place in scope] if all(scopes) else []


def find_lesson(given: str) -> LessonView:
    """By a prefix of its id, of one that was merged into it, or of one of its proposals' sigs."""
    ids = {lessons.standing_id(proposal.lesson) for proposal in proposals.starting(given)}
    ids.update(lessons.ids_starting(given) if given else ())
    found = [lesson for lesson in list_lessons(with_retired=True) if lesson.id in ids]
    if len(found) != 1:
        problem = (
            f"matches {len(found)} lessons. Type more of it"
            if found
            else f"matches no lesson. {step('see_lessons')} them"
        )
        raise AxError(f"{given!r} {problem}.")
    return found[0]
