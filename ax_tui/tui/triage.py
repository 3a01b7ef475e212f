"""The flows behind the decision keys: ask if files would change, act, and say what happened."""

from collections.abc import Iterator
from contextlib import contextmanager

from ax_tui.actions import accept, decide, reword, undo, verdict
from ax_tui.actions.accept import AcceptPlan
from ax_tui.actions.undo import UndoPlan
from ax_tui.core.errors import AxError
from ax_tui.core.paths import tilde
from ax_tui.core.text import series
from ax_tui.core.verdicts import Verdict
from ax_tui.experiments.listing import ExperimentView
from ax_tui.proposals.queue import find_proposal
from ax_tui.store import database
from ax_tui.tui.background import in_thread
from ax_tui.tui.dialogs import AcceptDialog, EditDialog, ErrorDialog, UndoDialog, VerdictDialog
from ax_tui.tui.messages import Noted
from ax_tui.tui.panes.pane import Pane


class Triage:
    def __init__(self, pane: Pane) -> None:
        self._pane = pane

    def accept(self, sig: str | None) -> None:
        if sig:
            with self._errors_shown():
                plan = accept.preview_accept(find_proposal(sig))
                self._pane.app.push_screen(AcceptDialog(plan), self._write)

    def _write(self, plan: AcceptPlan | None) -> None:
        if plan:
            with self._errors_shown():
                written = series([tilde(path) for path in accept.accept(plan)], limit=1)
                self._done(f"Accepted. Changed {written}." if written else "Accepted.")

    def reject(self, sig: str | None) -> None:
        if sig:
            with self._errors_shown():
                decide.reject(proposal := find_proposal(sig))
                self._done(f"Rejected “{proposal.draft.title}”. Press u to undo.")

    def skip(self, sig: str | None) -> None:
        if sig:
            with self._errors_shown():
                decide.skip(proposal := find_proposal(sig))
                self._done(f"Skipped “{proposal.draft.title}”. Press u to undo.")

    def edit(self, sig: str | None) -> None:
        if not sig:
            return
        proposal = find_proposal(sig)

        def save(text: str | None) -> None:
            if text is not None:
                with self._errors_shown():
                    reword.edit(proposal, text)
                    self._done("Saved your wording.")

        self._pane.app.push_screen(EditDialog(reword.editable_text(proposal.draft)), save)

    async def redraft(self, sig: str | None) -> None:
        if sig:
            with self._errors_shown():
                self._pane.post_message(Noted("Asking the model…"))
                await in_thread(lambda: reword.by_model(find_proposal(sig)))
                self._done("The model has redrafted it.")

    def lock(self, experiment: ExperimentView, choice: Verdict | None) -> None:
        """With no choice made, it asks for one."""

        def save(chosen: Verdict | None) -> None:
            if chosen:
                with self._errors_shown():
                    verdict.lock(experiment, chosen)
                    self._done(
                        f"Locked as {chosen}. Press L to change it.", select=str(experiment.id)
                    )

        if choice:
            save(choice)
        else:
            self._pane.app.push_screen(VerdictDialog(experiment), save)

    def undo(self, sig: str | None) -> None:
        if sig is None:
            self._pane.post_message(Noted("There is no decision to undo."))
            return
        with self._errors_shown():
            plan = undo.plan_undo(find_proposal(sig))
            if plan.edits or plan.notes:
                self._pane.app.push_screen(UndoDialog(plan), self._take_back)
            else:
                self._take_back(plan)

    def _take_back(self, plan: UndoPlan | None) -> None:
        if plan:
            with self._errors_shown():
                undo.undo(plan)
                self._done(f"Reopened “{plan.proposal.draft.title}”.", select=plan.proposal.sig)

    def _done(self, summary: str, select: str | None = None) -> None:
        self._pane.reload_now(select)
        self._pane.post_message(Noted(summary))

    @contextmanager
    def _errors_shown(self) -> Iterator[None]:
        try:
            yield
        except AxError as error:
            self._pane.app.push_screen(ErrorDialog(error))
        except database.FAULTS as error:
            self._pane.app.push_screen(ErrorDialog(database.explain(error)))
