"""Which retros the user has yet to read. One becomes unread again if its session goes on."""

from collections.abc import Iterable

from ax_tui.store.graph import sessions
from ax_tui.store.ledger import read_retros

# A sub-agent's retro is rolled up into its parent's, so it is read there.


def read_ids(among: Iterable[str] | None = None) -> set[str]:
    marks = read_retros.marks(among)
    return {
        each for each, ended_at in sessions.endings_of(marks).items() if ended_at <= marks[each]
    }


def unread_among(ids: list[str]) -> set[str]:
    return set(sessions.endings_of(ids)) - read_ids(ids)


def mark_read(ids: list[str]) -> None:
    read_retros.mark(sessions.endings_of(ids).items())


def mark_unread(ids: list[str]) -> None:
    read_retros.unmark(ids)
