"""The flows behind the decision keys: ask if files would change, act, and say what happened."""

from collections.abc import Callable

from ax_tui.actions import accept, decide, propose_from_text, reword, take_back, undo, verdict
from ax_tui.actions.accept import AcceptPlan
from ax_tui.core.paths import tilde
from ax_tui.core.text import count, series
from ax_tui.core.verdicts import Verdict
from ax_tui.fixes.experiments.listing import ExperimentView
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.history.queries.sessions import SessionView
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.errors import errors_shown
from ax_tui.ui.tui.messages import Acted, PaneChosen
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.preferences import with_keys
from ax_tui.ui.tui.screens.decisions import (
    AcceptDialog,
    EditDialog,
    ReasonDialog,
    VerdictDialog,
)
from ax_tui.ui.tui.widgets.row_list import RowList


class DecisionFlows:
    def __init__(self, pane: Page) -> None:
        self._pane = pane

    def accept(self, proposal: ProposalView) -> None:
        decide.ensure_unchanged(proposal)
        self._pane.app.push_screen(AcceptDialog(accept.preview_accept(proposal)), self._write)

    def _write(self, plan: AcceptPlan | None) -> None:
        if plan:
            with errors_shown(self._pane.app):
                accept.accept(plan)
                written = series([tilde(path) for path in plan.edited], limit=1)
                accepted = find_proposal(plan.proposal.sig)
                text = f"Accepted. Changed {written}." if written else "Accepted."
                self._pane.acted(Acted(text, lambda: undo.plan_undo(accepted), accepted.sig))

    def propose(self, session: SessionView, section: str, item: str) -> None:
        proposal, reversal = take_back.stating(
            lambda: propose_from_text.propose_item(session, section, item)
        )
        self._pane.post_message(PaneChosen("proposals", proposal.sig))
        state = (
            with_keys(
                "Proposed. Press {proposals.accept} to accept it, or {proposals.edit} to reword it"
            )
            if proposal.status == "open"
            else f"You have already {proposal.status} this"
        )
        self._pane.ax.remember(Acted(f"{state}.", reversal))

    def reject_with_a_reason(self, proposals: list[ProposalView]) -> None:
        def answered(reason: str | None) -> None:
            if reason is not None:
                with errors_shown(self._pane.app):
                    self.reject(proposals, reason)

        self._pane.app.push_screen(ReasonDialog(_named(proposals)), answered)

    def reject(self, proposals: list[ProposalView], reason: str = "") -> None:
        self._put_aside("Rejected", proposals, lambda each: decide.reject(each, reason))

    def skip(self, proposals: list[ProposalView]) -> None:
        self._put_aside("Skipped", proposals, decide.skip)

    def _put_aside(
        self, verb: str, proposals: list[ProposalView], act: Callable[[ProposalView], None]
    ) -> None:
        reversal = take_back.deciding(proposals, act)
        self._pane.ax.remember(Acted(f"{verb} {_named(proposals)}.", reversal, proposals[0].sig))
        self._pane.query_one(RowList).clear_marks()
        self._pane.reload_now()

    def edit(self, proposal: ProposalView) -> None:
        def save(text: str) -> None:
            reversal = take_back.rewording(proposal, lambda: reword.edit(proposal, text))
            self._pane.acted(Acted("Saved your wording.", reversal, proposal.sig))

        decide.ensure_unchanged(proposal)
        self._pane.app.push_screen(EditDialog(reword.editable_text(proposal.draft), save))

    async def redraft(self, proposal: ProposalView) -> None:
        with errors_shown(self._pane.app), self._pane.ax.status.waiting("Asking the model…"):
            reversal = await in_thread(
                lambda: take_back.rewording(proposal, lambda: reword.by_model(proposal))
            )
            self._pane.acted(Acted(f"The model has redrafted {_named([proposal])}.", reversal))

    def lock(self, experiment: ExperimentView, choice: Verdict | None) -> None:
        """With no choice made, it asks for one."""

        def save(chosen: Verdict | None) -> None:
            if chosen:
                with errors_shown(self._pane.app):
                    locked = verdict.lock(experiment, chosen)
                    text = f"Locked as {chosen.replace('_', ' ')}."
                    self._pane.acted(Acted(text, lambda: verdict.take_back(locked), str(locked.id)))

        if choice:
            save(choice)
        else:
            self._pane.app.push_screen(VerdictDialog(experiment), save)


def _named(proposals: list[ProposalView]) -> str:
    if len(proposals) == 1:
        return f"“{proposals[0].draft.title}”"
    return count(len(proposals), "proposal")
