"""Correct what an earlier reader stored, when a newer one reads the same transcript."""

from ax_tui.core.events import IMPORTED, Batch, Usage
from ax_tui.store.graph import events, families, sessions


class Revision:
    """What the newer reader makes of one file, before anything is excluded."""

    def __init__(self) -> None:
        self._times: set[float] = set()
        self._positions: dict[int, int] = {}
        self._sessions: set[str] = set()
        self._copies: set[str] = set()

    def note(self, batch: Batch, row_times: set[float]) -> None:
        self._times |= row_times
        self._sessions.update(batch.sessions)
        copies = {
            event.session
            for event in batch.events.values()
            if event.name == IMPORTED and not event.tool
        }
        for copy in copies - self._copies:  # Unrelated imports once shared keys, and so a family.
            families.correct_origin(copy, batch.sessions[copy].forked_from)
        self._copies |= copies
        for key in batch.events:
            self._positions.setdefault(key, len(self._positions))
        # A stored turn that is now excluded stays until it is forgotten, which finds it by its folder.
        events.save_folders(batch.events.values())

    def finish(self, file: int) -> set[int]:
        """Returns the sessions' numbers. A turn stays if the file has lost the row that it came from."""
        numbers = set(sessions.numbers_of(self._sessions))
        for number in numbers:
            stored = events.times_in_file(number, file)
            events.delete(
                "event", [k for k, at in stored if k not in self._positions and at in self._times]
            )
            events.put_in_order(number, self._positions)
        return numbers


def replace_former_usage(usage: dict[int, Usage], numbers: dict[str, int]) -> None:
    """Nothing may stay under a former key and be counted again under the new one.

    A relative that holds the reply keeps it, since its own transcript may be gone.
    """
    stored = events.stored_usage({each.former for each in usage.values() if each.former})
    for each in usage.values():
        if each.former not in stored:
            continue
        owner, family, *counts = stored[each.former]
        if owner != each.session:
            is_a_relative = families.of_number(numbers[each.session]) == family
            if not (is_a_relative and counts == [each.input, each.output]):
                continue
            if not events.rekey_usage(each.former, each.key):
                continue
        events.delete("usage", [each.former])
        del stored[each.former]
