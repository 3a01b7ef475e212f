"""Scrolling text that is fetched and wrapped only as far as it has been read."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ax_tui.ui.display.text import Paragraph
from ax_tui.ui.tui.clicks import action_of
from ax_tui.ui.tui.messages import TurnChosen
from ax_tui.ui.tui.widgets.found_words import best_line, marked
from ax_tui.ui.tui.widgets.lines import DrawsText

LINES_AHEAD = 60
DIALOG_FRAME = 4


class Reader(ScrollView, DrawsText, can_focus=True):
    """A paragraph that tells of a turn, or is a retro's item, is a link. The cursor moves among the links on screen."""

    COMPONENT_CLASSES = {"reader--link"}
    BINDINGS = [
        Binding(
            "enter",
            "open",
            "Open turn",
            id="reader.open",
            tooltip="Open this turn of the transcript",
        ),
        Binding(
            "j,down",
            "step(1)",
            "Down",
            show=False,
            id="reader.down",
            tooltip="Next link, or scroll down",
        ),
        Binding(
            "k,up",
            "step(-1)",
            "Up",
            show=False,
            id="reader.up",
            tooltip="Previous link, or scroll up",
        ),
        Binding("g,home", "top", "Top", show=False, id="reader.top", tooltip="Go to the start"),
        Binding("G,end", "bottom", "End", show=False, id="reader.end", tooltip="Go to the end"),
    ]

    def __init__(self, paragraphs: Iterable[Paragraph] = (), words: Sequence[str] = ()) -> None:
        super().__init__()
        self._words = words
        self._next_words: Sequence[str] = ()
        self._is_seeking = bool(words)
        self._source: Iterator[Paragraph] = iter(paragraphs)
        self._paragraphs: list[Paragraph] = []
        self._lines: list[Text] = []
        self._wrapped = self._width = 0
        self._links: list[tuple[range, Paragraph]] = []
        self._link: int | None = None

    @property
    def text(self) -> str:
        """What has been laid out so far."""
        return "\n".join(text.plain for text in self._lines)

    def show(self, paragraphs: Iterable[Paragraph], keep_position: bool = False) -> None:
        self._source, self._paragraphs = iter(paragraphs), []
        self._lines, self._links, self._wrapped = [], [], 0
        if self._next_words or not keep_position:
            self._words, self._next_words = self._next_words, ()
            self._link, self._is_seeking = None, bool(self._words)
            self.drop_selection()
            self.scroll_to(y=0, animate=False, immediate=True)
        self._lay_out_again()

    def seek_in_next(self, words: Sequence[str]) -> None:
        """Mark these in what it is next given to show, and scroll to them."""
        self._next_words = words

    def _seek(self) -> None:
        self._is_seeking = False
        self._lay_out(None)
        if (y := best_line(self._lines)) >= self.size.height:
            self.call_after_refresh(self.scroll_to, y=y - self.size.height // 4, animate=False)

    def select_first_link(self, worth: Callable[[Paragraph], int] = bool) -> None:
        """The first of those that are worth the most."""
        self._lay_out(self.scroll_offset.y + LINES_AHEAD)
        if self._links and self._selected() is None:
            self._link = max(range(len(self._links)), key=lambda n: worth(self._links[n][1]))
            lines = self._links[self._link][0]
            region = Region(0, lines.start - 1, 1, len(lines) + self.size.height // 2)
            self.scroll_to_region(region, animate=False, immediate=True)
        self._link_changed()

    def _selected(self) -> tuple[range, Paragraph] | None:
        return (
            self._links[self._link]
            if self._link is not None and self._link < len(self._links)
            else None
        )

    def _on_screen(self) -> list[int]:
        top = self.scroll_offset.y
        bottom = top + self.scrollable_content_region.height
        return [
            n
            for n, (lines, _) in enumerate(self._links)
            if lines.stop > top and lines.start < bottom
        ]

    def action_step(self, direction: int) -> None:
        visible = self._on_screen()[::direction]
        ahead = [
            n for n in visible if self._link not in visible or (n - self._link) * direction > 0
        ]
        if ahead:
            self._link = ahead[0]
            lines = self._links[self._link][0]
            region = Region(0, lines.start - 1, 1, len(lines) + 2)
            self.scroll_to_region(region, animate=False, immediate=True)
        else:
            self.scroll_relative(y=direction, animate=False, immediate=True)
        self._link_changed()

    def _link_changed(self) -> None:
        self.refresh()
        self.refresh_bindings()

    def on_blur(self) -> None:
        self.refresh()

    @property
    def link(self) -> Paragraph | None:
        """The one under the cursor, while that is in view."""
        selected = self._selected()
        return (
            selected[1] if selected and self.has_focus and self._link in self._on_screen() else None
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "open":
            return bool(self.link and self.link.place)
        return super().check_action(action, parameters)

    def action_open(self) -> None:
        if (selected := self._selected()) and (place := selected[1].place):
            self.post_message(TurnChosen(*place))

    async def on_click(self, event: events.Click) -> None:
        if self.text_selection:  # The end of a drag.
            return
        if action := action_of(event.style):
            await self.app.run_action(action, self.screen)
        elif offset := event.get_content_offset(self):
            y = offset.y + self.scroll_offset.y
            self._link = next((n for n, (lines, _) in enumerate(self._links) if y in lines), None)
            self._link_changed()
            self.action_open()

    def page(self, direction: int) -> None:
        self.scroll_relative(y=direction * self.size.height // 2, animate=False, immediate=True)

    def action_top(self) -> None:
        self.scroll_to(y=0, animate=False, immediate=True)

    def action_bottom(self) -> None:
        self._lay_out(None)
        self.scroll_end(animate=False)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """In a dialog, it leaves room for the frame and the footer."""
        return min(self.virtual_size.height, viewport.height - DIALOG_FRAME)

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._width:
            self._lay_out_again()
        else:
            self._lay_out(self.scroll_offset.y)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._lay_out(int(new_value))
        super().watch_scroll_y(old_value, new_value)

    def _lay_out_again(self) -> None:
        self._lines, self._links, self._wrapped = [], [], 0
        self._width = self.scrollable_content_region.width
        self._lay_out(self.scroll_offset.y)
        if self._is_seeking and self._width:
            self._seek()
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
            paragraph, start = self._paragraphs[self._wrapped], len(self._lines)
            self._lines += marked(paragraph, self._words).wrapped(self.app.console, self._width)
            if paragraph.place or paragraph.item:
                self._links.append((range(start, len(self._lines)), paragraph))
            self._wrapped += 1
        self.virtual_size = Size(self._width, len(self._lines))

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        if index >= len(self._lines):
            return Strip.blank(width, self.line_style)
        style, selected = self.line_style, self._selected()
        if selected and self.has_focus and index in selected[0]:
            style += self.get_component_rich_style("reader--link")
        strip = Strip(self._lines[index].render(self.app.console)).apply_style(style)
        return self.selectable(strip.adjust_cell_length(width, style), index)

    def plain_lines(self) -> list[str]:
        return [text.plain for text in self._lines]
