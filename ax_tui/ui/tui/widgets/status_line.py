"""One line: what the user just did or might do next, and what the worker is doing."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from ax_tui.core.text import one_line
from ax_tui.ui.tui.feed import FeedReported

BAR_CELLS = 12


class StatusLine(Horizontal):
    """A fault stays on a line of its own until it has been read, and is then not shown again."""

    def __init__(self) -> None:
        super().__init__()
        self.unread_faults: list[str] = []
        self._read_faults: set[str] = set()

    def compose(self) -> ComposeResult:
        yield Static(id="fault")
        yield Static(id="message")
        yield Static(id="activity")

    def say(self, text: str) -> None:
        self.query_one("#message", Static).update(Content(one_line(text, 300)), layout=False)

    def show_activity(self, report: FeedReported) -> None:
        text = "Not reading" if report.is_fault else one_line(report.text, 300)
        if report.fraction is not None:
            done = round(report.fraction * BAR_CELLS)
            text += f" {'━' * done}{'┄' * (BAR_CELLS - done)}"
        activity = self.query_one("#activity", Static)
        if str(activity.content) != text:
            activity.update(Content(text), layout=len(str(activity.content)) != len(text))

    def add_fault(self, text: str) -> None:
        if text not in self._read_faults and text not in self.unread_faults:
            self.unread_faults.append(text)
            self._show_faults()

    def take_faults(self) -> list[str]:
        faults, self.unread_faults = self.unread_faults, []
        self._read_faults |= set(faults)
        self._show_faults()
        return faults

    def _show_faults(self) -> None:
        self.set_class(bool(self.unread_faults), "-faulty")
        latest = one_line(self.unread_faults[-1], 300) if self.unread_faults else ""
        self.query_one("#fault", Static).update(Content(f"! {latest}"))
        self.refresh_bindings()
