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


def standing_id(sig: str) -> int | None:
    found = Decision.get_or_none(Decision.sig == sig, _STANDS)
    return found.id if found else None


def restore(sig: str, decision: int | None) -> None:
    """An earlier decision stands again, with its own date and reason. With None, none does."""
    reopen(sig)
    if earlier := Decision.get_or_none(Decision.id == decision):
        Decision.update(ended_at=None).where(Decision.id == decision).execute()
        proposals.set_status(sig, earlier.status)


def latest() -> Decision | None:
    """Of those that still stand."""
    found = Decision.select().join(Proposal, on=Proposal.sig == Decision.sig)
    return (
        found.where(_STANDS, Proposal.merged_into.is_null())
        .order_by(Decision.id.desc())
        .get_or_none()
    )


def accepts_of(lesson: str) -> list[Decision]:
    """Of its fix and its follow-ups, whether or not they still stand. Newest first."""
    found = Decision.select().join(Proposal, on=Proposal.sig == Decision.sig)
    return list(
        found.where(Proposal.lesson == lesson, Decision.status == "accepted").order_by(
            Decision.id.desc()
        )
    )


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
