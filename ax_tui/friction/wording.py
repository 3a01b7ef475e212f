"""Small pieces that every detector's lessons are made of."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

from ax_tui.core.words import keywords, overlap
from ax_tui.rules.checks import VERSION

Item = TypeVar("Item", bound=Hashable)
Predicate = dict[str, Any]
GUARD_MARK = "[ax guard "


def commonest(items: Iterable[Item]) -> Item:
    """Ties go to the earliest, and callers list the newest first."""
    return Counter(items).most_common(1)[0][0]


def most_typical(texts: list[str]) -> str:
    """The wording that has most in common with the others. Ties go to the earliest."""
    words = {text: keywords(text) for text in texts}
    return max(words, key=lambda text: sum(overlap(words[text], words[other]) for other in texts))


def slug(*phrases: str) -> str:
    """A skill's name. Codex shows the model nothing else, so it has to say when it applies."""
    words = re.findall(r"[a-z0-9]+", " ".join(phrases).lower())
    return "-".join(words)[:60].strip("-") or "lesson"


def literal(word: str) -> str:
    """A word as a check's pattern that matches only itself."""
    return re.sub(r"([*?\[])", r"[\1]", word)


def any_of(options: Iterable[Predicate]) -> Predicate:
    distinct = list({repr(each): each for each in options}.values())
    return distinct[0] if len(distinct) == 1 else {"any": distinct}


def check_of(when: Predicate, mistake: Predicate) -> Predicate:
    return {"version": VERSION, "when": when, "mistake": mistake}
