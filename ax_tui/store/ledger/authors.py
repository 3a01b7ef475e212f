"""Those who have signed packs, and how far the user trusts each."""

from typing import NamedTuple

from ax_tui.store.database import ledger
from ax_tui.store.ledger.models import Trust


class Author(NamedTuple):
    signer: str
    weight: float
    name: str
    entries: int


def listed() -> list[Author]:
    """The most trusted first."""
    rows = ledger.rows(
        """SELECT signer, coalesce(max(weight), 0), coalesce(max(name), ''), count(id) FROM (
               SELECT signer, weight, name, NULL AS id FROM trust
               UNION ALL SELECT signer, NULL, NULL, id FROM entry WHERE previous IS NULL)
           GROUP BY signer ORDER BY 2 DESC, signer"""
    )
    return list(map(Author._make, rows))


def weights() -> dict[str, float]:
    """An author who is not here weighs nothing."""
    # Mining asks this for each lesson that it rebuilds, where the query builder would cost the most.
    return dict(ledger.rows("SELECT signer, weight FROM trust"))


def trust(author: Author) -> None:
    Trust.insert(
        signer=author.signer, weight=author.weight, name=author.name
    ).on_conflict_replace().execute()
