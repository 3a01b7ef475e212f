"""When each repository was last reflected on. Sessions in no repository go under ""."""

from ax_tui.store.ledger import repositories
from ax_tui.store.ledger.models import Reflection


def record(repository: str, at: float, *, was_answered: bool, receipt: int | None = None) -> None:
    """`receipt` is the key of the call that delivered the answer from inside a sandbox."""
    Reflection.create(repository=repository, at=at, was_answered=was_answered, receipt=receipt)


def latest(*, only_answered: bool = True) -> dict[str, float]:
    retired = repositories.merged()
    found = Reflection.select().order_by(Reflection.at)
    if only_answered:
        found = found.where(Reflection.was_answered)
    return {retired.get(each.repository, each.repository): each.at for each in found}


def is_redeemed(receipt: int) -> bool:
    return Reflection.select().where(Reflection.receipt == receipt).exists()
