"""Reject or skip a proposal, and keep the record of every decision."""

from ax_tui.core import clock
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Status
from ax_tui.core.redaction import clean
from ax_tui.fixes.delivery.hook_files import compile_hook_files
from ax_tui.fixes.experiments.follow_ups import propose_follow_ups
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.store.database import ledger
from ax_tui.store.ledger import decisions, proposals


def reject(proposal: ProposalView, reason: str = "") -> None:
    """Reject a proposal. It never comes back by itself."""
    record(proposal, "rejected", clean(reason))


def skip(proposal: ProposalView) -> None:
    """Put a proposal aside. It comes back after seven days, if there is a new witness."""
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


def ensure_not_accepted(sig: str) -> None:
    if proposals.get(sig).status == "accepted":
        raise AxError(
            f"{sig} is already accepted. Take that back first with `ax improve undo {sig}`."
        )
