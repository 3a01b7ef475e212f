"""A list of any length that fetches and draws only the rows on screen."""

from collections.abc import Callable

from msgspec import Struct
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ax_tui.ui.display.text import told_apart, without_ticks
from ax_tui.ui.tui.widgets.lines import DrawsLines

ROW_HEIGHT = 2
PAGE = 20
MAX_CACHED_ROWS = 2000


class Row(Struct, frozen=True):
    title: Text
    detail: Text


class RowList(ScrollView, DrawsLines, can_focus=True):
    COMPONENT_CLASSES = {"row-list--cursor", "row-list--bar"}
    BINDINGS = [
        Binding("j,down", "move(1)", "Down", show=False, id="list.down", tooltip="Next row"),
        Binding("k,up", "move(-1)", "Up", show=False, id="list.up", tooltip="Previous row"),
        Binding(
            "pagedown", "page(1)", "Page down", show=False, id="list.page_down", tooltip="Next page"
        ),
        Binding(
            "pageup", "page(-1)", "Page up", show=False, id="list.page_up", tooltip="Previous page"
        ),
        Binding("g,home", "jump(0)", "First", show=False, id="list.first", tooltip="First row"),
        Binding("G,end", "jump(-1)", "Last", show=False, id="list.last", tooltip="Last row"),
    ]

    class CursorMoved(Message):
        pass

    class Chosen(Message):
        """The row under the cursor was double-clicked."""

    def __init__(self, fetch: Callable[[list[str]], dict[str, Row]]) -> None:
        super().__init__()
        self._fetch = fetch
        self._rows: dict[str, Row] = {}
        self._strips: dict[tuple[int, int, bool, int], Strip] = {}
        self.keys: list[str] = []
        self.marked: list[str] = []
        self.cursor = 0

    @property
    def current(self) -> str | None:
        return self.keys[self.cursor] if self.keys else None

    def show(self, keys: list[str], select: str | None) -> None:
        """Replace the rows. The cursor goes to `select`, or stays where it is if that has gone."""
        old, self.keys = self.cursor, keys
        self._rows.clear()
        self._strips.clear()
        self.marked = [key for key in self.marked if key in keys]
        self.cursor = keys.index(select) if select in keys else max(0, min(old, len(keys) - 1))
        self.virtual_size = Size(0, len(keys) * ROW_HEIGHT)
        if self.scroll_y:  # Rows that arrive above must not move what the user is looking at.
            self.scroll_to(
                y=self.scroll_y + (self.cursor - old) * ROW_HEIGHT, animate=False, immediate=True
            )
        self._reveal()
        self.refresh()

    def redraw(self, keys: list[str]) -> None:
        """Fetch these rows again."""
        self._rows |= self._fetch([each for each in keys if each in self._rows])
        self._strips.clear()
        self.refresh()

    def toggle_mark(self) -> None:
        """Select the row under the cursor for a decision on several, or let it go."""
        if key := self.current:
            was_marked = key in self.marked
            self.marked = [each for each in self.marked if each != key] + [key] * (not was_marked)
            self.redraw([])

    def clear_marks(self) -> None:
        self.marked = []
        self.redraw([])

    def notify_style_update(self) -> None:
        self._strips.clear()
        super().notify_style_update()

    def action_move(self, rows: int) -> None:
        self.action_jump(max(0, min(self.cursor + rows, len(self.keys) - 1)))

    def action_page(self, direction: int) -> None:
        self.action_move(direction * max(1, self.size.height // ROW_HEIGHT - 1))

    def action_jump(self, index: int) -> None:
        if self.keys and index % len(self.keys) != self.cursor:
            was, self.cursor = self.cursor, index % len(self.keys)
            self._reveal()
            for each in (was, self.cursor):
                self.refresh_lines(each * ROW_HEIGHT, ROW_HEIGHT)
            self.post_message(self.CursorMoved())

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            index = (offset.y + self.scroll_offset.y) // ROW_HEIGHT
            if index == self.cursor and self.keys and event.chain > 1:
                self.post_message(self.Chosen())
            elif index < len(self.keys):
                self.action_jump(index)

    def _reveal(self) -> None:
        """It scrolls several rows at a time, which shows what is coming and saves redrawing the list."""
        y, height = self.cursor * ROW_HEIGHT, self.scrollable_content_region.height
        if not self.scroll_offset.y <= y <= self.scroll_offset.y + height - ROW_HEIGHT:
            ahead = height // (4 * ROW_HEIGHT) * ROW_HEIGHT
            around = Region(0, y - ahead, 1, ROW_HEIGHT + 2 * ahead)
            self.scroll_to_region(around, animate=False, immediate=True, x_axis=False)

    def render_line(self, y: int) -> Strip:
        index, part = divmod(y + self.scroll_offset.y, ROW_HEIGHT)
        key = index, part, index == self.cursor, self.scrollable_content_region.width
        if key not in self._strips:
            if len(self._strips) > MAX_CACHED_ROWS:
                self._strips.clear()
            self._strips[key] = self._draw(index, part, key[-1])
        return self._strips[key]

    def _draw(self, index: int, part: int, width: int) -> Strip:
        style = self.line_style
        row = self._row(index) if index < len(self.keys) else None
        if row is None:
            return Strip.blank(width, style)
        bar = Text(" ")
        if index == self.cursor:
            style += self.get_component_rich_style("row-list--cursor", partial=False)
            bar = Text("▌", self.get_component_rich_style("row-list--bar", partial=True))
        if self.marked:
            bar += Text(
                "✓ " if self.keys[index] in self.marked and not part else "  ", "bold green"
            )
        room = max(1, width - 1 - bar.cell_len)
        text = Text.assemble(
            bar, _whole_columns(row.detail, room) if part else self._title(index, row, room)
        )
        text.truncate(max(1, width - 1), overflow="ellipsis")
        return (
            Strip(text.render(self.app.console)).apply_style(style).adjust_cell_length(width, style)
        )

    def _title(self, index: int, row: Row, room: int) -> Text:
        title = without_ticks(row.title)
        if title.cell_len <= room:
            return title
        near = (self._rows.get(key) for key in self.keys[max(0, index - PAGE) : index + PAGE])
        opening = row.title.plain[: room // 2]
        alike = (other.title for other in near if other and other.title.plain.startswith(opening))
        return told_apart(title, (without_ticks(other).plain for other in alike), room)

    def _row(self, index: int) -> Row | None:
        key = self.keys[index]
        if key not in self._rows:
            if len(self._rows) > MAX_CACHED_ROWS:
                self._rows.clear()
            start = index - index % PAGE
            self._rows |= self._fetch(self.keys[start : start + PAGE])
        return self._rows.get(key)


def _whole_columns(detail: Text, room: int) -> Text:
    """Without the columns that do not fit."""
    end = detail.plain.rfind("  ", 0, room + 2) if detail.cell_len > room else -1
    return detail[:end] if end > room // 2 else detail
