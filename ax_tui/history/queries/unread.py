"""Which retros the user has yet to read. One becomes unread again if its session goes on."""

from collections.abc import Iterable

from ax_tui.store import sessions
from ax_tui.store.database import array, ledger

# A sub-agent's retro is rolled up into its parent's, so it is read there.


def read_ids(among: Iterable[str] | None = None) -> set[str]:
    marks = dict(
        ledger.rows(
            "SELECT session, as_of FROM read_retro WHERE ?1 IS NULL OR session IN (SELECT value FROM json_each(?1))",
            None if among is None else array(among),
        )
    )
    return {
        each for each, ended_at in sessions.endings_of(marks).items() if ended_at <= marks[each]
    }


def unread_among(ids: list[str]) -> set[str]:
    return set(sessions.endings_of(ids)) - read_ids(ids)


def mark_read(ids: list[str]) -> None:
    marks = list(sessions.endings_of(ids).items())
    with ledger.writing():
        ledger.run_many("INSERT OR REPLACE INTO read_retro VALUES (?, ?)", marks)


def mark_unread(ids: list[str]) -> None:
    ledger.rows(
        "DELETE FROM read_retro WHERE session IN (SELECT value FROM json_each(?))", array(ids)
    )
