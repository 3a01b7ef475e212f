"""Decide several proposals at once. If one of them cannot be, none is."""

from collections.abc import Iterable

from ax_tui.actions import decide
from ax_tui.actions import undo as undoing
from ax_tui.actions.undo import UndoPlan
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.store.database import ledger


def named(ids: Iterable[str]) -> list[ProposalView]:
    """Each once, however many of its ids are given."""
    return list({proposal.sig: proposal for proposal in map(find_proposal, ids)}.values())


def reject(proposals: list[ProposalView], reason: str = "") -> None:
    with ledger.writing():
        for proposal in proposals:
            decide.reject(proposal, reason)


def skip(proposals: list[ProposalView]) -> None:
    with ledger.writing():
        for proposal in proposals:
            decide.skip(proposal)


def plan_undo(proposals: list[ProposalView]) -> list[UndoPlan]:
    return list({plan.proposal.sig: plan for plan in map(undoing.plan_undo, proposals)}.values())


def undo(plans: list[UndoPlan]) -> None:
    """One is planned again if an earlier one has changed a file that they share."""
    changed: set[object] = set()
    for plan in plans:
        paths = {edit.path for edit in plan.edits}
        undoing.undo(undoing.plan_undo(plan.proposal) if paths & changed else plan)
        changed |= paths
