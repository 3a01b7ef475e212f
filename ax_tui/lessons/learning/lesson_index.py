"""Find the lessons that may be the same as another, without comparing it with them all."""

import json
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import product

from ax_tui.core.language.words import keywords
from ax_tui.lessons.learning.merging import Known
from ax_tui.lessons.learning.verifier import SAME_WORDS

# Two lessons whose words are the same have at least this share of each one's in common.
_SHARED = SAME_WORDS / (2 - SAME_WORDS)

Keys = Callable[[Known], Iterable[Hashable]]


class LessonIndex:
    """It has a shelf for each way in which `merging.are_the_same` can hold.

    A shelf is filled when it is first asked, as stemming every title is slow.
    """

    def __init__(self, lessons: Iterable[Known]) -> None:
        self._lessons = list(lessons)
        self._shelves: dict[Keys, tuple[int, dict[Hashable, set[str]]]] = {}

    def add(self, lessons: Iterable[Known]) -> None:
        """Add one again when it changes. It is then found by its old words too."""
        self._lessons.extend(lessons)

    def like(self, lesson: Known) -> set[str]:
        """The id of every lesson that is the same, and perhaps of some that are not."""
        found = (self._shelf(keys).get(key, ()) for keys, key in self._places_to_look(lesson))
        return set().union(*found) - {lesson.id}

    def _places_to_look(self, lesson: Known) -> Iterator[tuple[Keys, Hashable]]:
        draft = lesson.draft
        if draft.request:
            yield _by_request, draft.name
            return
        if draft.prefer:
            for over in (draft.over, "") if draft.over else (None,):
                yield _by_preference, (draft.prefer, over)
        yield from product([_by_check], _by_check(lesson))
        yield from product([_by_disfavour], _by_ban(lesson))
        if draft.over and self._shelf(_by_ban):
            yield _by_ban, keywords(draft.over)
        for (prefers, has_check), keys in _BY_WORDS.items():
            is_settled_otherwise = (prefers and draft.prefer) or (has_check and draft.check)
            if not is_settled_otherwise and (shelf := self._shelf(keys)):
                rarest = sorted(lesson.words, key=lambda word: len(shelf.get(word, ())))
                may_lack = len(rarest) - math.ceil(round(len(rarest) * _SHARED, 6))
                yield from product([keys], rarest[: may_lack + 1])

    def _shelf(self, keys: Keys) -> dict[Hashable, set[str]]:
        filed, shelf = self._shelves.get(keys, (0, {}))
        for lesson in self._lessons[filed:]:
            for key in keys(lesson):
                shelf.setdefault(key, set()).add(lesson.id)
        self._shelves[keys] = len(self._lessons), shelf
        return shelf


def _by_request(lesson: Known) -> list[str]:
    return [lesson.draft.name] if lesson.draft.request else []


def _by_preference(lesson: Known) -> list[tuple[str, str | None]]:
    """None stands for whatever it is preferred over."""
    draft = lesson.draft
    return [(draft.prefer, draft.over), (draft.prefer, None)] if draft.prefer else []


def _by_check(lesson: Known) -> list[str]:
    check = None if lesson.draft.prefer else lesson.draft.check
    return [json.dumps([check["when"], check["mistake"]], sort_keys=True)] if check else []


def _by_ban(lesson: Known) -> list[frozenset[str]]:
    return [] if lesson.banned is None else [lesson.banned]


def _by_disfavour(lesson: Known) -> list[frozenset[str]]:
    return [keywords(lesson.draft.over)] if lesson.draft.over else []


def _by_words(kind: tuple[bool, ...], lesson: Known) -> Iterable[str]:
    return lesson.words if kind == (bool(lesson.draft.prefer), bool(lesson.draft.check)) else ()


_BY_WORDS = {kind: partial(_by_words, kind) for kind in product((False, True), repeat=2)}
