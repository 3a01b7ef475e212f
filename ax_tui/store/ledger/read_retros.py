"""Whose retros the user has read, and how far each session had got by then."""

from collections.abc import Iterable

from ax_tui.store.database import array, ledger
from ax_tui.store.fields import among
from ax_tui.store.ledger.models import ReadRetro

# These take a row for each session in the history, and the list of retros reads them as keys are
# pressed, so the two that would build a value for each row are written out.


def marks(sessions: Iterable[str]) -> dict[str, float]:
    sql = "SELECT session, as_of FROM read_retro WHERE session IN (SELECT value FROM json_each(?1))"
    return dict(ledger.rows(sql, array(sessions)))


def mark(endings: Iterable[tuple[str, float]]) -> None:
    with ledger.writing():
        ledger.run_many("INSERT OR REPLACE INTO read_retro VALUES (?, ?)", endings)


def unmark(sessions: Iterable[str]) -> None:
    ReadRetro.delete().where(among(ReadRetro.session, sessions)).execute()
