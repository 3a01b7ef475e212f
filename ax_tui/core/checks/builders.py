"""Small pieces that checks are built from."""

import re
from collections.abc import Iterable
from typing import Any

from ax_tui.core.checks.matcher import VERSION

Predicate = dict[str, Any]
GUARD_MARK = "[ax guard "


def literal(word: str) -> str:
    """A word as a check's pattern that matches only itself."""
    return re.sub(r"([*?\[])", r"[\1]", word)


def starting(words: Iterable[str], **more: object) -> Predicate:
    """A shell command that begins with exactly these words."""
    return {"command": {"starts": list(map(literal, words)), **more}}


def any_of(options: Iterable[Predicate]) -> Predicate:
    distinct = list({repr(option): option for option in options}.values())
    return distinct[0] if len(distinct) == 1 else {"any": distinct}


def check_of(when: Predicate, mistake: Predicate) -> Predicate:
    return {"version": VERSION, "when": when, "mistake": mistake}
