"""Reject or skip a proposal, and keep the record of every decision."""

from ax_tui.core import clock
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Status
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.redaction import clean
from ax_tui.fixes.delivery.hook_files import compile_hook_files
from ax_tui.fixes.experiments.follow_ups import propose_follow_ups
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.store.database import ledger
from ax_tui.store.ledger import decisions, proposals


def reject(proposal: ProposalView, reason: str = "") -> None:
    """Reject a proposal. It never comes back by itself."""
    with ledger.writing():
        ensure_unchanged(proposal)
        record(proposal, "rejected", clean(reason))


def skip(proposal: ProposalView) -> None:
    """Put a proposal aside. It comes back after seven days, if there is a new witness."""
    with ledger.writing():
        ensure_unchanged(proposal)
        record(proposal, "skipped")


def record(proposal: ProposalView, status: Status, reason: str = "") -> None:
    with ledger.writing():
        ensure_not_accepted(proposal.sig)
        decisions.reopen(proposal.sig)
        decisions.add(proposal.sig, status, reason, proposal.sessions, clock.now())


def settle() -> None:
    """Bring follow-ups, and what hooks read, into line with the experiments that now run."""
    propose_follow_ups()
    compile_hook_files()


def ensure_unchanged(seen: ProposalView) -> None:
    """A decision holds only for the proposal as the user saw it. New evidence is no change."""
    now = find_proposal(seen.sig)
    if now.status != seen.status:
        raise overtaken(now)
    if (now.sig, now.stored_words) != (seen.sig, seen.stored_words):
        raise overtaken(now, "reworded")
    if now.follow_up and now.follow_up.by_verdict and now.is_withdrawn > seen.is_withdrawn:
        raise overtaken(now, "withdrawn")


def overtaken(now: ProposalView, how: str = "") -> AxError:
    how = how or ("reopened" if now.status == "open" else now.status)
    return AxError(
        f"“{now.headline}” has been {how} since you saw it, so nothing was changed. Look at it again."
    )


def ensure_not_accepted(sig: str) -> None:
    if proposals.get(sig).status == "accepted":
        raise AxError(
            f"{short_id(sig)} is already accepted. To take that back, {step('undo_accept', short_id(sig))}."
        )
