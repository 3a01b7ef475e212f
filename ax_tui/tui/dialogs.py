"""Modal screens: a diff to confirm, a message to read."""

from collections.abc import Iterable
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer, TextArea

from ax_tui.actions.accept import AcceptPlan, plan_accept
from ax_tui.actions.scopes import Scope
from ax_tui.actions.undo import UndoPlan
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Form
from ax_tui.core.verdicts import Verdict
from ax_tui.display.diffs import edit_lines
from ax_tui.display.experiments import MEANINGS
from ax_tui.display.text import Paragraph, line
from ax_tui.experiments.listing import ExperimentView
from ax_tui.experiments.reasons import reason_for
from ax_tui.tui.widgets.reader import Reader

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    """Answers None when it is closed without a yes."""

    BINDINGS = [Binding("escape,q", "dismiss", "Close", id="dialog.close")]

    def __init__(self, heading: str, paragraphs: Iterable[Paragraph], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._heading, self._paragraphs = heading, paragraphs

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = Content(self._heading)
            yield self.body()
            yield Footer(show_command_palette=False)

    def body(self) -> Widget:
        return Reader(self._paragraphs)


class ErrorDialog(Dialog[None]):
    BINDINGS = [Binding("enter", "dismiss", show=False)]

    def __init__(self, error: Exception) -> None:
        super().__init__("That did not work", [line(str(error))], "-error")


class EditDialog(Dialog[str]):
    AUTO_FOCUS = "TextArea"
    BINDINGS = [Binding("ctrl+s", "save", "Save", id="edit.save")]

    def __init__(self, text: str) -> None:
        super().__init__("Edit the lesson", ())
        self._text = text

    def body(self) -> Widget:
        return TextArea(self._text, compact=True)

    def action_save(self) -> None:
        self.dismiss(self.query_one(TextArea).text)


class VerdictDialog(Dialog[Verdict]):
    BINDINGS = [
        Binding(str(number), f"dismiss('{verdict}')", show=False, id=f"verdict.{verdict}")
        for number, verdict in enumerate(MEANINGS, 1)
    ]

    def __init__(self, experiment: ExperimentView) -> None:
        choices = [
            line(f"`{verdict}`: {meaning}", lead=f"{number}  ")
            for number, (verdict, meaning) in enumerate(MEANINGS.items(), 1)
        ]
        heading = [line(experiment.draft.title, "bold"), line(reason_for(experiment)), line()]
        super().__init__("Lock a verdict", [*heading, *choices])


class UndoDialog(Dialog[UndoPlan]):
    BINDINGS = [Binding("enter", "confirm", "Undo it", id="undo.confirm")]

    def __init__(self, plan: UndoPlan) -> None:
        heading = [line(plan.proposal.draft.title, "bold"), line()]
        super().__init__("Undo", [*heading, *edit_lines(plan.edits, plan.notes)])
        self._plan = plan

    def action_confirm(self) -> None:
        self.dismiss(self._plan)


class AcceptDialog(Dialog[AcceptPlan]):
    BINDINGS = [
        Binding("enter", "confirm", "Write it", id="accept.confirm"),
        Binding("f", "switch_form", "Form", id="accept.form"),
        Binding("s", "switch_scope", "Scope", id="accept.scope"),
        Binding("t", "switch_trial", "Trial", id="accept.trial"),
    ]

    def __init__(self, plan: AcceptPlan) -> None:
        self.plan = plan
        super().__init__("Accept", self._lines())

    def _lines(self, problem: str = "") -> list[Paragraph]:
        plan = self.plan
        return [
            line(plan.proposal.headline, "bold"),
            line(
                f"Form: `{plan.form}`   Scope: `{plan.target.scope}`   Trial: `{'yes' if plan.is_trial else 'no'}`"
            ),
            *([line(problem, "red")] if problem else []),
            line(),
            *edit_lines(plan.edits, plan.notes),
        ]

    def _replan(self, form: Form, scope: Scope, trial: bool) -> None:
        problem = ""
        try:
            self.plan = plan_accept(self.plan.proposal, form, scope, trial=trial)
        except AxError as error:
            problem = str(error)
        self.query_one(Reader).show(self._lines(problem))

    def action_switch_form(self) -> None:
        forms = self.plan.proposal.forms
        self._replan(
            forms[(forms.index(self.plan.form) + 1) % len(forms)],
            self.plan.target.scope,
            self.plan.is_trial,
        )

    def action_switch_scope(self) -> None:
        self._replan(
            self.plan.form, "user" if self.plan.target.checkout else "project", self.plan.is_trial
        )

    def action_switch_trial(self) -> None:
        self._replan(self.plan.form, self.plan.target.scope, not self.plan.is_trial)

    def action_confirm(self) -> None:
        self.dismiss(self.plan)
