"""When each repository was last reflected on. Sessions in no repository go under ""."""

from ax_tui.store import repositories
from ax_tui.store.database import ledger


def record(repository: str, at: float, *, was_answered: bool, receipt: int | None = None) -> None:
    """`receipt` is the key of the call that delivered the answer from inside a sandbox."""
    sql = "INSERT INTO reflection VALUES (NULL, ?, ?, ?, ?)"
    ledger.rows(sql, repository, at, was_answered, receipt)


def latest(*, only_answered: bool = True) -> dict[str, float]:
    retired = repositories.merged()
    sql = "SELECT repository, at FROM reflection WHERE was_answered OR NOT ? ORDER BY at"
    return {retired.get(each, each): at for each, at in ledger.rows(sql, only_answered)}


def is_redeemed(receipt: int) -> bool:
    return bool(ledger.value("SELECT 1 FROM reflection WHERE receipt = ?", receipt))
