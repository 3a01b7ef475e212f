"""The dialogs in which the user decides something."""

from collections.abc import Callable, Iterable
from typing import cast

from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input, TextArea

from ax_tui.actions.accept import AcceptPlan, plan_accept
from ax_tui.actions.targets import TargetScope
from ax_tui.actions.undo import UndoPlan
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Form
from ax_tui.core.text import one_line
from ax_tui.core.verdicts import Verdict
from ax_tui.fixes.experiments.listing import ExperimentView
from ax_tui.fixes.experiments.reasons import reason_for
from ax_tui.store.edits.edit import Edit
from ax_tui.ui.display.diffs import edit_lines
from ax_tui.ui.display.experiments import MEANINGS
from ax_tui.ui.display.text import Paragraph, line
from ax_tui.ui.tui.clicks import on_click
from ax_tui.ui.tui.editor import edited_outside
from ax_tui.ui.tui.screens.dialog import Dialog, ErrorDialog, FormDialog
from ax_tui.ui.tui.widgets.reader import Reader


class EditDialog(FormDialog):
    BINDINGS = [Binding("ctrl+o", "open_editor", "Open in $EDITOR", id="edit.editor")]

    def __init__(
        self, text: str, save: Callable[[str], None], heading: str = "Edit the lesson"
    ) -> None:
        super().__init__(heading)
        self._text, self._save = text, save

    def body(self) -> Widget:
        return TextArea(self._text, compact=True)

    def save(self) -> None:
        self._save(self.query_one(TextArea).text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "open_editor" or not self.app.is_web

    def action_open_editor(self) -> None:
        area = self.query_one(TextArea)
        try:
            area.text = edited_outside(self.app, area.text)
        except AxError as error:
            self.app.push_screen(ErrorDialog(error))


class ReasonDialog(Dialog[str]):
    BINDINGS = [Binding("enter", "confirm", "Reject it", priority=True, id="reason.confirm")]

    def __init__(self, what: str) -> None:
        super().__init__(one_line(f"Why reject {what}?"), ())

    def body(self) -> Widget:
        return Input(placeholder="Kept with the decision", compact=True)

    def action_confirm(self) -> None:
        self.dismiss(self.query_one(Input).value)


class VerdictDialog(Dialog[Verdict]):
    BINDINGS = [
        Binding(str(number), f"dismiss('{verdict}')", show=False, id=f"verdict.{verdict}")
        for number, verdict in enumerate(MEANINGS, 1)
    ]

    def __init__(self, experiment: ExperimentView) -> None:
        choices = [
            clickable(line(f"`{verdict}`: {meaning}", lead=f"{number}  "), f"dismiss('{verdict}')")
            for number, (verdict, meaning) in enumerate(MEANINGS.items(), 1)
        ]
        heading = [line(experiment.draft.title, "bold"), line(reason_for(experiment)), line()]
        super().__init__("Lock a verdict", [*heading, *choices])


class DiffDialog(Dialog[bool]):
    BINDINGS = [Binding("enter", "dismiss(True)", "Write it", id="accept.confirm")]

    def __init__(self, title: str, edits: list[Edit], notes: list[str]) -> None:
        super().__init__(
            "These files will change", [line(title, "bold"), line(), *edit_lines(edits, notes)]
        )


class UndoDialog(Dialog[bool]):
    BINDINGS = [Binding("enter", "dismiss(True)", "Undo it", id="undo.confirm")]

    def __init__(self, plan: UndoPlan, why: str) -> None:
        heading = [line(plan.proposal.headline, "bold"), *([line(why)] if why else []), line()]
        super().__init__("Undo", [*heading, *edit_lines(plan.edits, plan.notes)])


class AcceptDialog(Dialog[AcceptPlan]):
    BINDINGS = [
        Binding("enter", "confirm", "Write it", id="accept.confirm"),
        Binding("f", "switch_form", "Form", id="accept.form"),
        Binding("s", "switch_scope", "Scope", id="accept.scope"),
        Binding("t", "switch_trial", "Trial", id="accept.trial"),
    ]

    def __init__(self, plan: AcceptPlan) -> None:
        self.plan = plan
        super().__init__("Accept", self._lines(), "" if plan.proposal.only_removes else "-steady")

    def _lines(self, problem: str = "") -> list[Paragraph]:
        plan = self.plan
        if plan.proposal.only_removes:
            return [
                line(plan.proposal.headline, "bold"),
                line(),
                *edit_lines(plan.edits, plan.notes),
            ]
        return [
            line(plan.proposal.headline, "bold"),
            line(),
            choice_line("Form", plan.proposal.forms, plan.form),
            choice_line("Scope", ["project", "user"], plan.target.scope),
            choice_line("Trial", ["no", "yes"], "yes" if plan.is_trial else "no"),
            *([line(problem, "red")] if problem else []),
            line(),
            *edit_lines(plan.edits, plan.notes),
        ]

    def _replan(self, form: Form, scope: TargetScope, trial: bool) -> None:
        problem = ""
        try:
            self.plan = plan_accept(self.plan.proposal, form, scope, trial=trial)
        except AxError as error:
            problem = str(error)
        self.query_one(Reader).show(self._lines(problem))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action.startswith("switch") and self.plan.proposal.only_removes)

    def action_choose(self, label: str, option: str) -> None:
        plan = self.plan
        self._replan(
            cast("Form", option) if label == "Form" else plan.form,
            cast("TargetScope", option) if label == "Scope" else plan.target.scope,
            option == "yes" if label == "Trial" else plan.is_trial,
        )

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


def choice_line(label: str, options: Iterable[str], chosen: str) -> Paragraph:
    """A click on an option runs the screen's `action_choose(label, option)`."""
    marks = []
    for option in options:
        mark = Text(f"● {option}", "bold cyan") if option == chosen else Text(f"○ {option}", "dim")
        mark.stylize(on_click(f"choose({label!r}, {option!r})"))
        marks.append(mark)
    return Paragraph(Text("  ").join(marks), Text(f"{label:<5}  "))


def clickable(paragraph: Paragraph, action: str) -> Paragraph:
    for text in (paragraph.lead, paragraph.text):
        text.stylize(on_click(action))
    return paragraph
