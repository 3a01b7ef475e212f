"""One line: what the user just did or might do next, and what the worker is doing."""

from collections.abc import Iterator
from contextlib import contextmanager

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Static

from ax_tui.core.text import one_line
from ax_tui.ui.tui.feed import FeedReported

BAR_CELLS = 12
MESSAGE_SECONDS = 15


class StatusLine(Horizontal):
    """A fault stays on a line of its own until it has been read, and is then not shown again."""

    def __init__(self) -> None:
        super().__init__()
        self.unread_faults: list[str] = []
        self._read_faults: set[str] = set()
        self._said = ""
        self._waits: list[str] = []
        self._expiry: Timer | None = None

    def compose(self) -> ComposeResult:
        yield Static(id="fault")
        yield Static(id="message")
        yield Static(id="activity")

    def say(self, text: str) -> None:
        """It stays until the next key or click, or for a quarter of a minute."""
        if text != self._said:
            self._said = text
            self._show_message()
        if self._expiry:
            self._expiry.stop()
        self._expiry = self.set_timer(MESSAGE_SECONDS, lambda: self.say("")) if text else None

    def move_on(self, event: events.Key | events.MouseDown) -> None:
        """The message goes, unless it is being selected or copied."""
        if isinstance(event, events.MouseDown):
            is_wanted = self.region.contains_point(event.screen_offset)
        else:
            is_wanted = any(widget.parent is self for widget in self.screen.selections)
        if not is_wanted:
            self.say("")

    @contextmanager
    def waiting(self, text: str) -> Iterator[None]:
        """Says this for just as long as the work takes, however that ends."""
        self._waits.append(text)
        self._show_message()
        try:
            yield
        finally:
            self._waits.remove(text)
            self._show_message()

    def _show_message(self) -> None:
        text = self._said or next(iter(self._waits), "")
        for message in self.query("#message").results(Static):  # It is gone during the exit.
            message.update(Content(one_line(text, 300)), layout=False)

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
