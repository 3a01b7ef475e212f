"""The stage that turns each changed cause of friction into lessons."""

from ax_tui.core.findings import Witnessed
from ax_tui.lessons.learning import merging, reach, records, stated
from ax_tui.lessons.learning.lesson_index import LessonIndex
from ax_tui.lessons.learning.rules_writer import write_or_none
from ax_tui.lessons.learning.upgrading import tie_stored_lessons
from ax_tui.store.database import ledger
from ax_tui.store.graph import frictions, queues
from ax_tui.store.ledger import experiments, lesson_sources, lessons, proposals, repositories

# When lessons merge, the firmest decision is the one that survives.
_FIRMNESS = {"accepted": 0, "rejected": 1, "skipped": 2, "open": 3, None: 3}


def learn_lessons() -> None:
    tie_stored_lessons()
    stated.tie_to_friction()
    index = None
    for causes in queues.batches("lessons"):
        with ledger.writing():
            changed = sorted({lesson for cause in causes for lesson in _assign(cause)})
            for lesson in changed:
                records.rebuild(lesson)
            if changed:
                index = index or LessonIndex(merging.known_lessons().values())
                _merge_duplicates(changed, index)
        queues.done("lessons", causes)


def _merge_duplicates(changed: list[str], index: LessonIndex) -> None:
    """The index may be out of date, so what it finds is read again."""
    known = merging.known_lessons(changed)
    index.add(known.values())
    alike = {lesson: index.like(own) for lesson, own in known.items()}
    known |= merging.known_lessons(set().union(*alike.values()) - known.keys())
    for lesson in changed:
        own = known.get(lesson)
        twins = [
            known[other]
            for other in alike.get(lesson, ())
            if own and other in known and merging.are_the_same(own, known[other])
        ]
        if own and twins:
            keeper, *others = sorted(
                (known_lesson.id for known_lesson in [own, *twins]), key=_seniority
            )
            # A fix written into one project must not swallow the lesson of another.
            if _is_for_a_project(keeper) and any(
                known_lesson.places != own.places for known_lesson in twins
            ):
                continue
            for other in others:
                if _status(other) != "accepted":
                    lessons.merge(other, keeper)
                    del known[other]
            records.rebuild(keeper)
            index.add(merging.known_lessons([keeper]).values())


def _assign(cause: str) -> set[str]:
    """Point the cause's friction in each repository at a lesson. Returns the lessons affected."""
    seen = frictions.of_cause(cause)
    retired = repositories.merged()
    feeds: dict[str, set[str]] = {}
    for repository, lesson in lesson_sources.of_cause(cause):
        feeds.setdefault(retired.get(repository, repository), set()).add(lesson)
    affected = {lesson for fed in feeds.values() for lesson in fed}
    # A fix worded for one repository does nothing for another, which gets a lesson of its own.
    settled = {place for place, fed in feeds.items() if any(map(_is_for_a_project, fed))}
    for place in settled:
        _join(cause, {place}, feeds[place])
    claimed: set[str] = set()
    for group in reach.sharing_a_fix(
        [witnessed for witnessed in seen if witnessed.repository not in settled]
    ):
        places = {witnessed.repository for witnessed in group}
        fed = {lesson for place in places for lesson in feeds.get(place, ())}
        free = {each for each in fed if each not in claimed or _status(each) == "rejected"}
        if keeper := _join(cause, places, free) or _found(cause, places, group):
            claimed.add(keeper)
    return affected | claimed


def _found(cause: str, places: set[str], group: list[Witnessed]) -> str | None:
    if write_or_none(group) is None:
        return None
    return _join(cause, places, {records.new_id(cause, min(places))})


def _join(cause: str, places: set[str], fed: set[str]) -> str | None:
    if not fed:
        return None
    keeper, *others = sorted(fed, key=_seniority)
    for other in others:
        if _status(other) != "accepted":  # Its files are on disk, and undo must still find them.
            lessons.merge(other, keeper)
    lesson_sources.feed(keeper, ((cause, place) for place in places))
    return keeper


def _seniority(lesson: str) -> tuple[int, float, str]:
    known = lessons.find(lesson)
    return _FIRMNESS[_status(lesson)], known.created_at if known else 0, lesson


def _status(lesson: str) -> str | None:
    fix = proposals.fix_for(lesson)
    return fix.status if fix else None


def _is_for_a_project(lesson: str) -> bool:
    """It is written into one, or a writer has worded it with only that one in view."""
    is_written = any(each.checkout is not None for each in experiments.in_force_for_lesson(lesson))
    return is_written or lessons.is_worded_for_a_project(lesson)
