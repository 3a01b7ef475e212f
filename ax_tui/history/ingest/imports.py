"""Find the original of a session that one client imported from another, and drop the copied turns.

An import keeps no ids, so unless the client names the original, it is known by its words.
"""

from functools import cache

from ax_tui.store.graph import events, families, imported_turns
from ax_tui.store.graph.imported_turns import Candidate

# An importer joins some messages and rewrites others.
_SHARE_FOUND = 0.75


class _Words:
    def __init__(self, session: int, only_imported: bool) -> None:
        self.messages = imported_turns.messages_of(session, only_imported)
        self._lines = {line.strip() for *_, text in self.messages for line in text.split("\n")}

    def has(self, text: str) -> bool:
        """A prompt's opening line may be a template's, so its last line counts too."""
        lines = text.split("\n")
        return lines[0].strip() in self._lines and lines[-1].strip() in self._lines

    def are_in(self, other: "_Words") -> bool:
        found = [other.has(text) for *_, text in self.messages]
        opening = next((text for _, kind, text in self.messages if kind == "prompt"), None)
        return (
            bool(found)
            and sum(found) >= _SHARE_FOUND * len(found)
            and (opening is None or other.has(opening))
        )


def drop_copied_turns(changed: set[int]) -> set[int]:
    """Either the copy or its original may be among `changed`. Returns the copies that lost turns."""
    holders = imported_turns.holders()
    if not holders:
        return set()
    copies = imported_turns.candidates(holders)

    @cache
    def words(number: int) -> _Words:
        return _Words(number, only_imported=number in holders)

    fresh = imported_turns.candidates(changed)
    losers = set()
    for copy in copies:
        is_new = copy.number in changed
        others = imported_turns.candidates_beside(copy) if is_new else fresh
        for other in sorted(others, key=lambda session: session.id != copy.origin):
            if other.client != copy.client:
                is_the_original = other.id == copy.origin or (
                    _may_be_related(copy, other) and words(copy.number).are_in(words(other.number))
                )
                if is_the_original:
                    _drop([key for key, *_ in words(copy.number).messages], copy, other)
                    losers.add(copy.number)
                    break
            elif other.number in holders and other.number != copy.number:
                # One session may have been imported twice.
                first, second = sorted(
                    (copy, other), key=lambda session: (session.opened_at, session.id)
                )
                if not _may_be_related(second, first):
                    continue
                earlier, later = words(first.number), words(second.number)
                if earlier.are_in(later) or later.are_in(earlier):
                    _drop([k for k, _, text in later.messages if earlier.has(text)], second, first)
                    losers.add(second.number)
    return losers


def _may_be_related(copy: Candidate, other: Candidate) -> bool:
    return (
        copy.cwd == other.cwd
        and other.opened_at <= copy.opened_at
        and (copy.origin is None or families.lineage_of(copy.number)[-1] == _root(other))
    )


def _root(session: Candidate) -> str:
    return families.lineage_of(session.number)[-1]


def _drop(keys: list[int], copy: Candidate, original: Candidate) -> None:
    events.delete("event", keys)
    families.note_copy(copy.number, original.number)
