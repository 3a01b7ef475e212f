"""What was spent, at API prices. A period includes its start and not its end."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from ax_tui.core import tolls
from ax_tui.core.tolls import Toll
from ax_tui.history.queries.scope import Scope
from ax_tui.store.graph import charges, usage
from ax_tui.store.graph.sessions import Within
from ax_tui.store.graph.usage import Grouping
from ax_tui.store.ledger import repositories

FOREVER = float("inf")


class Spend(Struct, frozen=True):
    """`tokens` are all of them. `dollars` leaves out those of models that have no known price."""

    dollars: float = 0.0
    tokens: int = 0
    unpriced_tokens: int = 0

    @property
    def known_dollars(self) -> float | None:
        """None where nothing has a price, which is not the same as free."""
        return None if self.unpriced_tokens and not self.dollars else round(self.dollars, 6)


def spend(scope: Scope, since: float = 0, until: float = FOREVER) -> Spend:
    return _sum(spend_by(scope, since, until, "model").values())


def spend_by(scope: Scope, since: float, until: float, by: Grouping) -> dict[str, Spend]:
    """Local days in order, and anything else dearest first. A reply belongs to its own time.

    A project is the path of its main checkout, or "" for none. A session includes its sub-agents.
    """
    names = repositories.main_checkouts() if by == "project" else {}
    parents = usage.parents() if by == "session" else {}
    groups: dict[str, list[Spend]] = {}
    for key, dollars, tokens, unpriced in usage.spend_by(_within(scope, since, until), by):
        name = names.get(key, "") if by == "project" else _topmost(key, parents)
        groups.setdefault(name, []).append(Spend(dollars, tokens, unpriced))
    totals = [(name, _sum(groups[name])) for name in sorted(groups)]
    if by != "day":
        totals.sort(key=lambda each: (-each[1].dollars, -each[1].tokens))
    return dict(totals)


def spend_of(session: str) -> Spend:
    """With its sub-agents."""
    return Spend(*usage.spend_of(session))


def toll(scope: Scope, since: float = 0, until: float = FOREVER) -> Toll:
    """Of all mistakes. No model call counts twice, so it is at most the period's spend."""
    return tolls.total(toll_by(scope, since, until, "day").values())


def toll_by(scope: Scope, since: float, until: float, by: charges.Grouping) -> dict[Any, Toll]:
    """By local day, by cause ("" for none), or by the key of the event at which the friction began."""
    return charges.tolls_by(_within(scope, since, until), by)


def _within(scope: Scope, since: float, until: float) -> Within:
    return scope.within._replace(since=max(since, scope.since), until=min(until, scope.until))


def _topmost(session: str, parents: dict[str, str]) -> str:
    seen = set()
    while session in parents and session not in seen:
        seen.add(session)
        session = parents[session]
    return session


def _sum(parts: Iterable[Spend]) -> Spend:
    parts = list(parts)
    return Spend(
        sum((part.dollars for part in parts), 0.0),
        sum(part.tokens for part in parts),
        sum(part.unpriced_tokens for part in parts),
    )
