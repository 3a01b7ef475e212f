"""The insights, each as a chart."""

from collections.abc import Iterable

from rich.text import Text

from ax_tui.core.text import has_words
from ax_tui.lessons.insights import VIEWS
from ax_tui.store.graph import sessions
from ax_tui.ui.display.insights import insight_lines
from ax_tui.ui.display.text import Paragraph
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.widgets.row_list import Row

MAX_BARS = 25


class InsightsPane(Pane):
    TITLE = "Insights"
    STARTS_HERE = True

    def find(self, matching: str) -> list[str]:
        return [
            name
            for name, view in VIEWS.items()
            if view.is_shown_unasked
            and sessions.has_any()
            and has_words(f"{name} {view.title}", matching)
        ]

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        return {key: Row(Text(VIEWS[key].title), Text(VIEWS[key].unit, "dim")) for key in keys}

    def describe(self, key: str) -> Iterable[Paragraph]:
        return insight_lines(key, VIEWS[key].findings(self.scope, MAX_BARS), self.scope)

    def when_empty(self) -> str:
        return "No insights yet. They appear once ax has read a session."
