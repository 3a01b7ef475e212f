"""The flows behind the decision keys: ask if files would change, act, and say what happened."""

from ax_tui.actions import accept, decide, propose_from_text, reword, undo, verdict
from ax_tui.actions.accept import AcceptPlan
from ax_tui.actions.undo import UndoPlan
from ax_tui.core.paths import tilde
from ax_tui.core.text import series
from ax_tui.core.verdicts import Verdict
from ax_tui.fixes.experiments.listing import ExperimentView
from ax_tui.fixes.proposals.queue import find_proposal
from ax_tui.history.queries.sessions import SessionView
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.errors import errors_shown
from ax_tui.ui.tui.messages import Acted, Noted, PaneChosen
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.preferences import with_keys
from ax_tui.ui.tui.screens.decisions import (
    AcceptDialog,
    EditDialog,
    ReasonDialog,
    UndoDialog,
    VerdictDialog,
)


class DecisionFlows:
    def __init__(self, pane: Page) -> None:
        self._pane = pane

    def accept(self, sig: str | None) -> None:
        if sig:
            with errors_shown(self._pane.app):
                plan = accept.preview_accept(find_proposal(sig))
                self._pane.app.push_screen(AcceptDialog(plan), self._write)

    def _write(self, plan: AcceptPlan | None) -> None:
        if plan:
            with errors_shown(self._pane.app):
                written = series([tilde(path) for path in accept.accept(plan)], limit=1)
                self._done(Acted(f"Accepted. Changed {written}." if written else "Accepted."))

    def reject_with_a_reason(self, sig: str | None) -> None:
        self._pane.app.push_screen(
            ReasonDialog(), lambda why: None if why is None else self.reject(sig, why)
        )

    def propose(self, session: SessionView, section: str, item: str) -> None:
        with errors_shown(self._pane.app):
            proposal = propose_from_text.propose_item(session, section, item)
            self._pane.post_message(PaneChosen("proposals", proposal.sig))
            state = (
                with_keys(
                    "Proposed. Press {proposals.accept} to accept it, or {proposals.edit} to reword it"
                )
                if proposal.status == "open"
                else f"You have already {proposal.status} this"
            )
            self._pane.post_message(
                Acted(f"{state}.", lambda: propose_from_text.take_back(proposal, session))
            )

    def reject(self, sig: str | None, reason: str = "") -> None:
        if sig:
            with errors_shown(self._pane.app):
                decide.reject(proposal := find_proposal(sig), reason)
                self._done(Acted(f"Rejected “{proposal.draft.title}”."))

    def skip(self, sig: str | None) -> None:
        if sig:
            with errors_shown(self._pane.app):
                decide.skip(proposal := find_proposal(sig))
                self._done(Acted(f"Skipped “{proposal.draft.title}”."))

    def edit(self, sig: str | None) -> None:
        if not sig:
            return
        proposal = find_proposal(sig)

        def save(text: str) -> None:
            reword.edit(proposal, text)
            self._done(Noted("Saved your wording."))

        self._pane.app.push_screen(EditDialog(reword.editable_text(proposal.draft), save))

    async def redraft(self, sig: str | None) -> None:
        if sig:
            with errors_shown(self._pane.app):
                self._pane.post_message(Noted("Asking the model…"))
                await in_thread(lambda: reword.by_model(find_proposal(sig)))
                self._done(Noted("The model has redrafted it."))

    def lock(self, experiment: ExperimentView, choice: Verdict | None) -> None:
        """With no choice made, it asks for one."""

        def save(chosen: Verdict | None) -> None:
            if chosen:
                with errors_shown(self._pane.app):
                    verdict.lock(experiment, chosen)
                    said = Acted(
                        f"Locked as {chosen.replace('_', ' ')}.",
                        lambda: verdict.take_back(experiment),
                    )
                    self._done(said, select=str(experiment.id))

        if choice:
            save(choice)
        else:
            self._pane.app.push_screen(VerdictDialog(experiment), save)

    def undo(self, sig: str | None) -> None:
        if sig is None:
            self._pane.post_message(Noted("There is no decision to undo."))
            return
        with errors_shown(self._pane.app):
            plan = undo.plan_undo(find_proposal(sig))
            if plan.edits or plan.notes:
                self._pane.app.push_screen(UndoDialog(plan), self._take_back)
            else:
                self._take_back(plan)

    def _take_back(self, plan: UndoPlan | None) -> None:
        if plan:
            with errors_shown(self._pane.app):
                undo.undo(plan)
                self._done(
                    Noted(f"Reopened “{plan.proposal.draft.title}”."), select=plan.proposal.sig
                )

    def _done(self, said: Acted | Noted, select: str | None = None) -> None:
        self._pane.reload_now(select)
        self._pane.post_message(said)
