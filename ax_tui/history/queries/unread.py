"""Which retros the user has yet to read. One becomes unread again if its session goes on.

History that was there before ax first looked is not news, and a sub-agent's retro is read in its parent's.
"""

from ax_tui.store.graph import retros, sessions
from ax_tui.store.ledger import read_retros


def unread_ids() -> set[str]:
    endings = retros.ended_since_first_look()
    marks = read_retros.marks(endings)
    return {each for each, ended_at in endings.items() if ended_at > marks.get(each, 0)}


def unread_among(ids: list[str]) -> set[str]:
    return unread_ids().intersection(ids)


def mark_read(ids: list[str]) -> None:
    read_retros.mark(sessions.endings_of(ids).items())


def mark_unread(ids: list[str]) -> None:
    read_retros.unmark(ids)
