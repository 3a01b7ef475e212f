"""The four questions of an after-action review, and its fix, as a form."""

from collections.abc import Callable

from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Label

from ax_tui.core.clients import EXAMPLES
from ax_tui.core.entry_bodies import Review
from ax_tui.core.findings import Replacement
from ax_tui.knowledge.team import reviews
from ax_tui.ui.tui.screens.dialog import FormDialog

_MORE = {
    "tags": "Tags, with commas between",
    "path": f"A guidance file or skill to add that to, such as {EXAMPLES['guidance_file']}. Optional",
}


class ReviewDialog(FormDialog):
    def __init__(self, went_wrong: list[str], save: Callable[[Review], None]) -> None:
        super().__init__("After-action review")
        self._start, self._save = {"actual": next(iter(went_wrong), "")}, save

    def body(self) -> Widget:
        fields = (
            widget
            for name, question in (reviews.QUESTIONS | _MORE).items()
            for widget in (
                Label(question),
                Input(self._start.get(name), id=name, compact=True, select_on_focus=False),
            )
        )
        return VerticalScroll(*fields, can_focus=False)

    def on_input_submitted(self) -> None:
        self.focus_next()

    def save(self) -> None:
        expected, actual, why, lesson, tags, path = (
            each.value.strip() for each in self.query(Input)
        )
        fixes = [Replacement(path, "", f"- {lesson}")] if path else []
        self._save(reviews.checked(Review(expected, actual, why, lesson, tags.split(","), fixes)))
