"""Do something in the ledger, and get back what reverses just that.

A reversal refuses to touch what has been changed since, as by another window or a command.
"""

from collections.abc import Callable, Sequence

from ax_tui.actions import decide, lessons, reword, undo
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.lessons.learning.stated import withdraw
from ax_tui.store.database import ledger
from ax_tui.store.ledger import decisions, statements

Reversal = Callable[[], None]


def deciding(proposals: Sequence[ProposalView], act: Callable[[ProposalView], object]) -> Reversal:
    """All are decided, or none. The reversal brings back the decisions that stood before."""
    with ledger.writing():
        before = {proposal.sig: decisions.standing_id(proposal.sig) for proposal in proposals}
        for proposal in proposals:
            act(proposal)
        after = {sig: decisions.standing_id(sig) for sig in before}

    def reverse() -> None:
        with ledger.writing():
            for sig, earlier in before.items():
                if decisions.standing_id(sig) not in (after[sig], earlier):
                    raise decide.overtaken(find_proposal(sig))
                decisions.restore(sig, earlier)
        decide.settle()

    return reverse


def rewording(proposal: ProposalView, act: Callable[[], object]) -> Reversal:
    act()
    reworded = find_proposal(proposal.sig)
    return lambda: reword.save(reworded, proposal.draft)


def changing(planned: lessons.Change) -> Callable[[], undo.UndoPlan | None]:
    """For a lesson in force files would change, so the reversal only returns its plan."""
    if planned.plans:
        lessons.change(planned)
        step = find_proposal(planned.plans[0].proposal.sig)
        return lambda: undo.plan_undo(step)
    proposal = lessons.proposal_for(planned.lesson)
    if planned.draft:
        return rewording(proposal, lambda: lessons.change(planned))
    return deciding([proposal], lambda _: lessons.change(planned))


def stating(act: Callable[[], ProposalView]) -> tuple[ProposalView, Reversal]:
    """The reversal withdraws what was stated. A lesson with other evidence keeps that."""
    known = {statement.id for statement in statements.listed()}
    proposal = act()
    stated = [each for each in statements.of_lesson(proposal.lesson) if each.id not in known]

    def reverse() -> None:
        with ledger.writing():
            if (now := find_proposal(proposal.sig)).status != proposal.status:
                raise decide.overtaken(now)
            withdraw(stated)

    return proposal, reverse
