"""Every lesson with its confidence and its verdict, those in force first."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding

from ax_tui.fixes.lesson_list import LessonView, find_lesson, list_lessons
from ax_tui.ui.display.lessons import PIPS, lesson_lines
from ax_tui.ui.display.text import VERDICT_COLOURS, Paragraph, column, literal, with_code
from ax_tui.ui.tui.lesson_flows import LessonFlows
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.widgets.row_list import Row


class LessonsPane(Pane):
    TITLE = "Lessons"
    STARTS_HERE = True
    BINDINGS = [
        Binding(
            "a", "open", "Open", id="lessons.open", tooltip="Go to its proposal or its experiment"
        ),
        Binding("n", "add", "New", id="lessons.add", tooltip="Add a lesson"),
        Binding("e", "edit", "Edit", id="lessons.edit", tooltip="Reword it"),
        Binding("r", "retire", "Retire", id="lessons.retire", tooltip="Stop giving it, for good"),
    ]

    def __init__(self, name: str, is_filling: bool) -> None:
        super().__init__(name, is_filling)
        self._seen: dict[str, LessonView] = {}

    def find(self, matching: str) -> list[str]:
        return [lesson.id for lesson in list_lessons(self.scope.repository, matching)]

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        self._seen = {lesson.id: lesson for lesson in list_lessons(self.scope.repository)}
        return {key: self._row(lesson) for key, lesson in self._seen.items()}

    @staticmethod
    def _row(lesson: LessonView) -> Row:
        in_force = "" if lesson.experiment else "dim"
        standing = (lesson.verdict or lesson.standing).replace("_", " ")
        detail = Text.assemble(
            column(PIPS[lesson.confidence], 3, "yellow" if lesson.confidence == "high" else "dim"),
            column(standing, 16, VERDICT_COLOURS.get(lesson.verdict or "", in_force)),
            literal((lesson.repository or "all projects").rpartition("/")[2], "dim"),
        )
        return Row(with_code(lesson.draft.title), detail)

    def describe(self, key: str) -> Iterable[Paragraph]:
        return lesson_lines(find_lesson(key))

    def when_empty(self) -> str:
        return "No lessons yet. They come from friction, retros, reviews and flags. Press `{lessons.add}` to add one."

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("open", "edit", "retire"):
            return self.rows.current is not None
        return super().check_action(action, parameters)

    def _current(self) -> LessonView:
        """As it was last drawn."""
        key = self.rows.current or ""
        return self._seen.get(key) or find_lesson(key)

    def reload_now(self, select: str | None = None) -> None:
        self._seen.clear()  # The next key may come before the rows are drawn again.
        super().reload_now(select)

    def action_open(self) -> None:
        LessonFlows(self).open(self.rows.current or "")

    def action_add(self) -> None:
        LessonFlows(self).add(self.scope.path)

    def action_edit(self) -> None:
        LessonFlows(self).edit(self._current())

    def action_retire(self) -> None:
        LessonFlows(self).retire(self._current())
