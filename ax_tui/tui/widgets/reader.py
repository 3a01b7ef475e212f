"""Scrolling text that is fetched and wrapped only as far as it has been read."""

from collections.abc import Iterable, Iterator

from rich.text import Text
from textual.binding import Binding
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ax_tui.display.text import Paragraph

LINES_AHEAD = 60


class Reader(ScrollView, can_focus=True):
    BINDINGS = [
        Binding("j", "scroll_down", "Down", show=False, id="reader.down", tooltip="Scroll down"),
        Binding("k", "scroll_up", "Up", show=False, id="reader.up", tooltip="Scroll up"),
        Binding("g,home", "top", "Top", show=False, id="reader.top", tooltip="Go to the start"),
        Binding("G,end", "bottom", "End", show=False, id="reader.end", tooltip="Go to the end"),
    ]

    def __init__(self, paragraphs: Iterable[Paragraph] = ()) -> None:
        super().__init__()
        self._source: Iterator[Paragraph] = iter(paragraphs)
        self._paragraphs: list[Paragraph] = []
        self._lines: list[Text] = []
        self._wrapped = self._width = 0

    @property
    def text(self) -> str:
        """What has been laid out so far."""
        return "\n".join(each.plain for each in self._lines)

    def show(self, paragraphs: Iterable[Paragraph], keep_position: bool = False) -> None:
        self._source, self._paragraphs = iter(paragraphs), []
        if not keep_position:
            self.scroll_to(y=0, animate=False, immediate=True)
        self._lay_out_again()

    def page(self, direction: int) -> None:
        self.scroll_relative(y=direction * self.size.height // 2, animate=False, immediate=True)

    def action_top(self) -> None:
        self.scroll_to(y=0, animate=False, immediate=True)

    def action_bottom(self) -> None:
        self._lay_out(None)
        self.scroll_end(animate=False)

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._width:
            self._lay_out_again()
        else:
            self._lay_out(self.scroll_offset.y)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._lay_out(int(new_value))
        super().watch_scroll_y(old_value, new_value)

    def _lay_out_again(self) -> None:
        self._lines, self._wrapped = [], 0
        self._width = self.scrollable_content_region.width
        self._lay_out(self.scroll_offset.y)
        self.refresh()

    def _lay_out(self, top: int | None) -> None:
        """Wrap enough to fill a screen that starts at line `top`, or everything."""
        while self._width and (
            top is None or len(self._lines) < top + self.size.height + LINES_AHEAD
        ):
            if self._wrapped == len(self._paragraphs):
                if (paragraph := next(self._source, None)) is None:
                    break
                self._paragraphs.append(paragraph)
            self._lines += self._paragraphs[self._wrapped].wrapped(self.app.console, self._width)
            self._wrapped += 1
        self.virtual_size = Size(self._width, len(self._lines))

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if index >= len(self._lines):
            return Strip.blank(width, self.rich_style)
        strip = Strip(self._lines[index].render(self.app.console)).apply_style(self.rich_style)
        return strip.adjust_cell_length(width, self.rich_style)
