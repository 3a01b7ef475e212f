"""Reject or skip a proposal, and keep the record of every decision."""

from ax_tui.core import clock
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Status
from ax_tui.core.redaction import clean
from ax_tui.fixes.delivery.hook_files import compile_rules
from ax_tui.fixes.experiments.follow_ups import propose_follow_ups
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.store.database import ledger
from ax_tui.store.ledger import Decision, Proposal


def reject(proposal: ProposalView, reason: str = "") -> None:
    """It never comes back by itself."""
    record(proposal, "rejected", clean(reason))


def skip(proposal: ProposalView) -> None:
    """It comes back after seven days, if there is a new witness."""
    record(proposal, "skipped")


def record(proposal: ProposalView, status: Status, reason: str = "") -> None:
    with ledger.writing():
        ensure_not_accepted(proposal.sig)
        reopen(proposal.sig)
        Decision.create(
            sig=proposal.sig,
            status=status,
            reason=reason,
            witnesses=proposal.sessions,
            at=clock.now(),
        )
        ledger.rows("UPDATE proposal SET status = ? WHERE sig = ?", status, proposal.sig)


def reopen(sig: str) -> None:
    ledger.rows(
        "UPDATE decision SET ended_at = ? WHERE sig = ? AND ended_at IS NULL", clock.now(), sig
    )
    ledger.rows("UPDATE proposal SET status = 'open' WHERE sig = ?", sig)


def settle() -> None:
    """Bring follow-ups, and what hooks read, into line with the experiments that now run."""
    propose_follow_ups()
    compile_rules()


def ensure_not_accepted(sig: str) -> None:
    if Proposal.get_by_id(sig).status == "accepted":
        raise AxError(
            f"{sig} is already accepted. Take that back first with `ax improve undo {sig}`."
        )


def last_decided() -> str | None:
    """The sig of the latest decision that still stands."""
    sig: str | None = ledger.value(
        """SELECT sig FROM decision JOIN proposal USING (sig)
           WHERE ended_at IS NULL AND merged_into IS NULL ORDER BY id DESC LIMIT 1"""
    )
    return sig
