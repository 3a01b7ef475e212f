"""Patterns that cost nothing until they are used, as most commands use few of them."""

from __future__ import annotations

import re

TYPE_CHECKING = False  # Hooks use this, and `typing` is slow to import.
if TYPE_CHECKING:
    from typing import Any


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self._given = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self._given), name)
        setattr(self, name, found)
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern that is compiled on first use.

    As `re.compile`. Use its methods: the functions of `re` do not take it.
    """
    stand_in: Any = _Lazy(pattern, flags)
    compiled: re.Pattern[str] = stand_in
    return compiled
