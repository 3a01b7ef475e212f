"""The flows behind the undo keys. What was not done in this window is named first."""

from collections.abc import Callable

from ax_tui.actions import take_back, undo
from ax_tui.actions.undo import UndoPlan
from ax_tui.core import times
from ax_tui.core.errors import AxError
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.store.ledger import decisions
from ax_tui.ui.tui.errors import errors_shown
from ax_tui.ui.tui.messages import Acted
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.screens.decisions import UndoDialog


class UndoFlows:
    def __init__(self, pane: Page) -> None:
        self._pane = pane

    def last(self, done: list[Acted]) -> None:
        """What can no longer be undone leaves `done` too, so that it does not block the rest."""
        if not done:
            self._latest_decision()
            return
        last = done[-1]

        def finish() -> None:
            done.pop()
            self._pane.reload_now(last.select)
            self._pane.ax.say(f"Undone: {last.text}")

        try:
            plan = last.undo() if last.undo else None
        except AxError:
            done.pop()
            raise
        if plan:
            self._ask(plan, "", finish)
        else:
            finish()

    def _latest_decision(self) -> None:
        if (decision := decisions.latest()) is None:
            self._pane.ax.say("There is no decision to undo.")
            return
        proposal = find_proposal(decision.sig)

        def finish() -> None:
            self._pane.reload_now(proposal.sig)
            self._pane.ax.say(_reopened(plan))

        plan = undo.plan_undo(proposal)
        why = (
            f"You {decision.status} this at {times.local(decision.at)}. "
            "It is the latest decision, but may have been made in another window."
        )
        self._ask(plan, why, finish)

    def reopen(self, proposal: ProposalView) -> None:
        plan = undo.plan_undo(proposal)
        if plan.changes_a_fix:
            self._ask(
                plan, "", lambda: self._pane.acted(Acted(_reopened(plan), None, proposal.sig))
            )
        else:
            reversal = take_back.deciding([proposal], undo.reopen)
            self._pane.acted(Acted(_reopened(plan), reversal, proposal.sig))

    def _ask(self, plan: UndoPlan, why: str, finish: Callable[[], None]) -> None:
        def answered(is_yes: bool | None) -> None:
            if is_yes:
                with errors_shown(self._pane.app):
                    undo.undo(plan)
                    finish()

        self._pane.app.push_screen(UndoDialog(plan, why), answered)


def _reopened(plan: UndoPlan) -> str:
    if plan.resumes:
        return f"“{plan.resumes.draft.title}” is in force again."
    return f"Reopened “{plan.proposal.draft.title}”."
