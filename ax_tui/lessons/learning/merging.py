"""One lesson for one cause, across wordings and writers. Opposites stay apart."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ax_tui.core.findings import Draft
from ax_tui.core.language.words import are_alternatives, claim, is_negative, keywords, overlap
from ax_tui.lessons.learning.verifier import SAME_WORDS
from ax_tui.store.ledger import lessons, repositories


@dataclass(frozen=True)
class Known:
    id: str
    draft: Draft
    places: frozenset[str] | None

    @cached_property
    def words(self) -> frozenset[str]:
        return keywords(self.draft.request or self.draft.title)

    @cached_property
    def banned(self) -> frozenset[str] | None:
        """The words of what it forbids, if it offers nothing instead."""
        is_ban = not self.draft.prefer and is_negative(self.draft.title)
        return self.words - {"run"} if is_ban else None

    def meets(self, other: "Known") -> bool:
        """Whether some session could be given both."""
        return self.places is None or other.places is None or bool(self.places & other.places)


def known_lessons(ids: Iterable[str] | None = None) -> dict[str, Known]:
    """All, or only these. Without aliases."""
    retired = repositories.merged()
    found = lessons.unmerged() if ids is None else filter(None, map(lessons.find, ids))
    return {
        lesson.id: Known(
            lesson.id,
            lesson.draft,
            frozenset(retired.get(r, r) for r in lesson.repositories)
            if lesson.repository
            else None,
        )
        for lesson in found
        if not lesson.merged_into
    }


def are_the_same(one: Known, other: Known) -> bool:
    a, b = one.draft, other.draft
    if a.is_correction or b.is_correction:
        return False
    if not one.meets(other) or are_opposed(one, other) or bool(a.request) != bool(b.request):
        return False
    if a.request:
        return a.name == b.name
    if a.prefer and b.prefer:
        return a.prefer == b.prefer and (a.over == b.over or not (a.over and b.over))
    if _only_forbids(one, b.over) or _only_forbids(other, a.over):
        return True
    if a.check and b.check:
        return bool(
            a.check["mistake"] == b.check["mistake"]
            and a.check["when"] == b.check["when"]
            and not (a.prefer or b.prefer or "model" in (a.author, b.author))
        )
    return (
        is_negative(a.title) == is_negative(b.title)
        and overlap(one.words, other.words) >= SAME_WORDS
        and not are_alternatives(claim(a.title), claim(b.title))
    )


def _only_forbids(lesson: Known, thing: str) -> bool:
    """As "Never run npm" does for the `npm` of "Use pnpm, not npm"."""
    return bool(thing) and lesson.banned is not None and lesson.banned == keywords(thing)


def are_opposed(one: Known, other: Known) -> bool:
    a, b = one.draft, other.draft
    if one.id == other.id or not one.meets(other) or a.request or b.request:
        return False
    if a.is_correction or b.is_correction:
        return False
    if a.prefer and b.prefer:
        return a.prefer == b.over or b.prefer == a.over
    is_stated = not (a.symptom or b.symptom or a.prefer or b.prefer)
    return (
        is_stated
        and is_negative(a.title) != is_negative(b.title)
        and overlap(one.words, other.words) >= SAME_WORDS
    )
