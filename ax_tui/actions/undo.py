"""Take back an accept, a reject or a skip, and reopen the proposal."""

from dataclasses import dataclass

from ax_tui.actions import decide
from ax_tui.agents.compiling import compile_rules
from ax_tui.core.errors import AxError
from ax_tui.core.paths import tilde
from ax_tui.edits import journal
from ax_tui.edits.edit import Edit
from ax_tui.edits.reversal import reversal_of
from ax_tui.proposals.queue import ProposalView, running_experiment
from ax_tui.rules import clock
from ax_tui.store.database import ledger


@dataclass(frozen=True, slots=True)
class UndoPlan:
    proposal: ProposalView
    edits: list[Edit]
    notes: list[str]


def plan_undo(proposal: ProposalView) -> UndoPlan:
    if proposal.status == "open":
        raise AxError(f"{proposal.sig} is open, so there is no decision to undo.")
    journal.recover()
    experiment = running_experiment(proposal.sig)
    if experiment is None:
        return UndoPlan(proposal, [], [])
    reversal = reversal_of(experiment.journal)
    notes = [
        f"You have edited what ax wrote in {tilde(path)}, so it stays. Remove it by hand if you wish."
        for path in reversal.kept
    ]
    notes += [
        f"{tilde(path)} is no longer there. If you moved it, remove ax's entry from it by hand."
        for path in reversal.missing
    ]
    return UndoPlan(proposal, reversal.edits, notes)


def undo(plan: UndoPlan) -> None:
    """The experiment is closed, and its record kept."""
    sig = plan.proposal.sig
    with journal.applying(plan.edits) if plan.edits else ledger.writing():
        decide.reopen(sig)
        ledger.rows(
            "UPDATE experiment SET closed_at = ? WHERE sig = ? AND closed_at IS NULL",
            clock.now(),
            sig,
        )
    compile_rules()
