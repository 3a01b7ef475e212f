"""What was decided about each proposal. A proposal's status follows the decision that stands."""

from ax_tui.core import clock
from ax_tui.core.findings import Status
from ax_tui.store.ledger import proposals
from ax_tui.store.ledger.models import Decision, Lesson, Proposal

_STANDS = Decision.ended_at.is_null()


def add(sig: str, status: Status, reason: str, witnesses: int, at: float) -> None:
    Decision.create(sig=sig, status=status, reason=reason, witnesses=witnesses, at=at)
    proposals.set_status(sig, status)


def reopen(sig: str) -> None:
    Decision.update(ended_at=clock.now()).where(Decision.sig == sig, _STANDS).execute()
    proposals.set_status(sig, "open")


def was_ever_made(sig: str) -> bool:
    return Decision.select().where(Decision.sig == sig).exists()


def last_decided() -> str | None:
    """The sig of the latest decision that still stands."""
    found = Decision.select().join(Proposal, on=Proposal.sig == Decision.sig)
    last = (
        found.where(_STANDS, Proposal.merged_into.is_null())
        .order_by(Decision.id.desc())
        .get_or_none()
    )
    return last.sig if last else None


def rejection_reason(sig: str) -> str:
    found = Decision.get_or_none(Decision.sig == sig, Decision.status == "rejected", _STANDS)
    return found.reason if found else ""


def outgrown_skips(made_by: float) -> list[str]:
    """The sigs that were skipped by then, and whose lessons have gained a witness since."""
    found = (
        Decision.select(Decision.sig)
        .join(Proposal, on=Proposal.sig == Decision.sig)
        .join(Lesson, on=Lesson.id == Proposal.lesson)
        .where(Decision.status == "skipped", _STANDS, Decision.at <= made_by)
        .where(Lesson.witnesses > Decision.witnesses)
    )
    return list(found.scalars())
