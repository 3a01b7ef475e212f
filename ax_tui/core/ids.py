"""Ids as people read and type them. JSON and the store keep them whole."""

from collections import Counter
from collections.abc import Iterable

SHORT = 8
# Each ends a group of a UUID.
_LENGTHS = (SHORT, 13, 18, 23)


def short_id(own_id: str) -> str:
    """For a sig, or another id that ax mints from a hash."""
    return own_id.rpartition("__")[2][:SHORT]


def unique_prefixes(ids: list[str], known: Iterable[str]) -> list[str]:
    """For ids that may start alike, as those made from the time do. All have one length."""
    every = {*ids, *known}
    for length in _LENGTHS:
        uses = Counter(each[:length] for each in every)
        if all(uses[each[:length]] == 1 for each in ids):
            return [each[:length] for each in ids]
    return ids
