"""Find the lessons that a new one says again, whoever worded them and whatever became of them."""

from collections.abc import Set

from ax_tui.core.findings import Draft, Witnessed
from ax_tui.core.language.words import keywords, overlap
from ax_tui.lessons.learning import merging, verifier
from ax_tui.store.graph import frictions
from ax_tui.store.ledger import evidence, lesson_sources, repositories


def twins_of(
    draft: Draft, home: str, turns: Set[int], patterns: dict[str, list[Witnessed]], fresh: Set[str]
) -> list[merging.Known]:
    """By a shared error, by shared evidence and a few shared words, or by its words alone.

    `fresh` lessons came in the same answer, whose writer meant them to differ.
    """
    own = merging.Known("", draft, frozenset([home]) if home else None)
    fed = {cause: lessons_fed_by(cause, home) for cause in patterns}
    by_error = [fed[cause] for cause, seen in patterns.items() if seen[0].friction.failure]
    by_evidence = {
        *(lesson for lessons in fed.values() for lesson in lessons),
        *evidence.lessons_quoting(turns),
    }

    def is_a_twin(other: merging.Known) -> bool:
        if other.draft.is_correction or merging.are_opposed(own, other):
            return False
        in_full = overlap(_words(draft), _words(other.draft))
        shared = max(in_full, overlap(keywords(draft.title), keywords(other.draft.title)))
        # A job and a rule about that job rest on the same messages.
        if other.id in fresh or bool(draft.request) != bool(other.draft.request):
            return other.id in by_evidence and in_full >= verifier.SAME_WORDS_IN_FULL
        if any(other.id in each for each in by_error[: None if other.draft.author == "ax" else 1]):
            return True
        if other.id in by_evidence:
            return shared >= verifier.SAME_WORDS_AND_EVIDENCE
        if by_error and _rests_on_errors(other.id, home):  # Like advice, for another error.
            return False
        return merging.are_the_same(own, other) or in_full >= verifier.SAME_WORDS_IN_FULL

    return [
        known_lesson
        for known_lesson in merging.known_lessons().values()
        if own.meets(known_lesson) and is_a_twin(known_lesson)
    ]


def lessons_fed_by(cause: str, repository: str) -> set[str]:
    fed = lesson_sources.of_cause(cause)
    return {lesson for place, lesson in fed if repositories.current([place]) == [repository]}


def _rests_on_errors(lesson: str, repository: str) -> bool:
    return frictions.has_an_error(lesson_sources.causes_of(lesson, [repository]))


def _words(draft: Draft) -> frozenset[str]:
    return keywords(f"{draft.title} {draft.text}")
