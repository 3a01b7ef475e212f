"""Share a number of characters among items, so that each gets its first piece before any gets more."""

from collections.abc import Iterable, Iterator
from itertools import islice


def fill(items: Iterable[Iterator[str]], room: int, breadth: float = 0.65) -> list[str]:
    """One text for each of the first items, as many as fit. They give their pieces only when asked.

    `breadth` is the share of the room that first pieces take before any item gets a second.
    """
    waiting = iter(items)
    shown: list[tuple[list[str], Iterator[str]]] = []

    def add_items(down_to: float) -> None:
        nonlocal room, waiting
        while room > down_to and (pieces := next(waiting, None)):
            if len(first := next(pieces, "")) >= room:
                waiting = iter(())
            else:
                shown.append(([first], pieces))
                room -= len(first) + 1

    add_items(down_to=room * (1 - breadth))
    growing = list(shown)
    while growing:
        longer = []
        for own, pieces in growing:
            for piece in islice(pieces, 1):
                if len(piece) < room:
                    own.append(piece)
                    room -= len(piece) + 1
                    longer.append((own, pieces))
        growing = longer
    add_items(down_to=0)
    return ["\n".join(filter(None, own)) for own, _ in shown]
