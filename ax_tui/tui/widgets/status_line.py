"""One line: what the user just did or might do next, and what the worker is doing."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from ax_tui.core.text import one_line
from ax_tui.tui.feed import FeedReported

BAR_CELLS = 16


class StatusLine(Horizontal):
    def compose(self) -> ComposeResult:
        yield Static(id="message")
        yield Static(id="activity")

    def say(self, text: str) -> None:
        self.query_one("#message", Static).update(Content(one_line(text, 300)))

    def show_activity(self, report: FeedReported) -> None:
        text = one_line(report.text, 300)
        if report.fraction is not None:
            done = round(report.fraction * BAR_CELLS)
            text += f" {'━' * done}{'┄' * (BAR_CELLS - done)}"
        activity = self.query_one("#activity", Static)
        activity.update(Content(text))
        activity.set_class(report.is_fault, "-error")
