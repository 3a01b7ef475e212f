"""Look for many short strings in one pass, to rule out the patterns that cannot match."""

import sys
from collections.abc import Callable, Iterable
from functools import cached_property


def folded(text: str) -> bytes:
    """The text, for a search that ignores case.

    With only its ASCII letters in lower case, which is several times quicker than with all.
    """
    # Two capitals outside ASCII stand for letters within it: Turkish İ and the Kelvin sign.
    text = text.replace("İ", "I").replace("\u212a", "K")
    return text.encode(errors="backslashreplace").lower()


class MultiSearch:
    """Strings that are found whatever the case of their ASCII letters."""

    def __init__(self, hints: Iterable[str]) -> None:
        self._hints = list(dict.fromkeys(hints))

    def among(self, text: str) -> set[str]:
        """Those that the text holds."""
        found = self._search(folded(text), True)
        return {self._hints[each[0]] for each in found} if found else set()

    def lines_in(self, text: str) -> dict[str, list[int]]:
        """For each that the text holds, the numbers of the lines that hold it, counting from 0."""
        data, lines = folded(text), dict[str, list[int]]()
        line = counted = 0
        for index, _, end in self._search(data, True):
            line, counted = line + data.count(b"\n", counted, end), end
            own = lines.setdefault(self._hints[index], [])
            if not own or own[-1] != line:
                own.append(line)
        return lines

    @cached_property
    def _search(self) -> Callable[[bytes, bool], list[tuple[int, int, int]]]:
        """Gives every match, overlapping ones too, as index, start and end, in order of their ends."""
        needles = [folded(hint) for hint in self._hints]
        if sys.version_info >= (3, 15):  # The library has no wheel for these.
            return lambda data, _: search_one_by_one(needles, data)
        from ahocorasick_rs import BytesAhoCorasick, Implementation

        return BytesAhoCorasick(needles, implementation=Implementation.DFA).find_matches_as_indexes


def search_one_by_one(needles: list[bytes], data: bytes) -> list[tuple[int, int, int]]:
    found = []
    for index, needle in enumerate(needles):
        at = -1
        while (at := data.find(needle, at + 1)) >= 0:
            found.append((index, at, at + len(needle)))
    return sorted(found, key=lambda each: each[2])
