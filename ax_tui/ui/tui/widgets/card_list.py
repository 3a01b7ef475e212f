"""A transcript of any length. Only the cards on screen are laid out."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.strip import Strip

from ax_tui.core.text import count
from ax_tui.history.queries.cards import Card
from ax_tui.ui.display.text import Paragraph, line
from ax_tui.ui.display.turns import turn_lines
from ax_tui.ui.tui.widgets.found_words import best_line, marked
from ax_tui.ui.tui.widgets.lines import DrawsText

MAX_CACHED_CARDS = 500
# A card, and a line within it.
Position = tuple[int, int]


class CardList(DrawsText, can_focus=True):
    COMPONENT_CLASSES = {"card-list--cursor", "card-list--bar"}
    BINDINGS = [
        Binding("j,down", "step(1)", "Down", show=False, id="list.down", tooltip="Next turn"),
        Binding("k,up", "step(-1)", "Up", show=False, id="list.up", tooltip="Previous turn"),
        Binding(
            "pagedown,ctrl+d",
            "page(1)",
            "Page down",
            show=False,
            id="list.page_down",
            tooltip="Next page",
        ),
        Binding(
            "pageup,ctrl+u",
            "page(-1)",
            "Page up",
            show=False,
            id="list.page_up",
            tooltip="Previous page",
        ),
        Binding("g,home", "jump(0)", "First", show=False, id="list.first", tooltip="First turn"),
        Binding(
            "G,end",
            "jump(-1)",
            "Last",
            show=False,
            id="list.last",
            tooltip="Last turn, and follow from there",
        ),
    ]

    class CursorMoved(Message):
        pass

    class Toggled(Message):
        pass

    def __init__(self, words: Sequence[str] = ()) -> None:
        super().__init__()
        self._words = words
        self.cards: list[Card] = []
        self.cursor = 0
        self.opened: set[int] = set()
        self.all_open = False
        self._top: Position = (0, 0)
        self._laid_out: dict[int, list[Strip]] = {}
        self._visible: list[Position] = []

    @property
    def current(self) -> Card | None:
        return self.cards[self.cursor] if self.cards else None

    def show(self, cards: list[Card]) -> None:
        """The cursor and the top of the screen stay on their turns."""
        kept = (
            [self.cards[each].event.key for each in (self.cursor, self._top[0])]
            if self.cards
            else []
        )
        found = {
            each.event.key: index for index, each in enumerate(cards) if each.event.key in kept
        }
        self.cards = cards
        self.cursor, top = (found.get(key, 0) for key in kept) if kept else (0, 0)
        self._top = top, self._top[1]
        self.redraw()

    def redraw(self) -> None:
        self._laid_out.clear()
        self._start_at(self._top)

    def on_resize(self) -> None:
        self.redraw()
        self.reveal()
        self.reveal_words()

    def action_jump(self, index: int, context: int = 0) -> None:
        """`context` is how many lines to leave above it."""
        if self.cards:
            self.cursor = index % len(self.cards)
            self._start_at(self._moved((self.cursor, 0), -context))
            self.post_message(self.CursorMoved())

    def reveal_words(self) -> None:
        """Scroll to where the card under the cursor has the words that were searched for."""
        if (
            self.cards
            and (found := (self.cursor, best_line(self._wrapped(self.cursor)))) not in self._visible
        ):
            self._start_at(self._moved(found, -(self.size.height // 4)))

    def action_step(self, direction: int) -> None:
        """A card that is taller than the screen is scrolled through first."""
        if not self._visible:
            return
        edge = (self.cursor, len(self._lines(self.cursor)) - 1 if direction > 0 else 0)
        if edge not in self._visible and any(index == self.cursor for index, _ in self._visible):
            self._start_at(self._moved(self._top, 3 * direction))
        elif 0 <= self.cursor + direction < len(self.cards):
            self.cursor += direction
            self.reveal()
            self.post_message(self.CursorMoved())

    def action_page(self, direction: int) -> None:
        self._scroll_by(direction * max(1, self.size.height - 2))

    def on_mouse_scroll_down(self) -> None:
        self._scroll_by(3)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_by(-3)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y < len(self._visible) and not self.text_selection:
            was, self.cursor = self.cursor, self._visible[offset.y][0]
            self.post_message(self.Toggled() if was == self.cursor else self.CursorMoved())
            self.refresh()

    def _scroll_by(self, lines: int) -> None:
        before = self._top
        self._start_at(self._moved(self._top, lines))
        if self._visible:
            first, last = self._visible[0][0], self._visible[-1][0]
            at_an_end = last if lines > 0 else first
            self.cursor = at_an_end if before == self._top else max(first, min(self.cursor, last))
            self.post_message(self.CursorMoved())

    def reveal(self) -> None:
        if not self.cards:
            return
        start, end = (self.cursor, 0), (self.cursor, len(self._lines(self.cursor)) - 1)
        lowest_top = self._moved(end, 1 - self.size.height)
        self._start_at(min(start, max(self._top, lowest_top)))

    def _start_at(self, top: Position) -> None:
        shown, self._visible = self._visible, []
        if self.cards and self.size.height:
            self._top = top[0], min(top[1], len(self._lines(top[0])) - 1)
            self._visible = list(islice(self._from(self._top), self.size.height))
            if missing := self.size.height - len(self._visible):
                self._top = self._moved(self._top, -missing)
                self._visible = list(self._from(self._top))
        if self._visible != shown:
            self.drop_selection()
        self.refresh()

    def _from(self, start: Position) -> Iterator[Position]:
        for index in range(start[0], len(self.cards)):
            first = start[1] if index == start[0] else 0
            yield from ((index, offset) for offset in range(first, len(self._lines(index))))

    def _moved(self, start: Position, lines: int) -> Position:
        index, offset = start[0], start[1] + lines
        while offset < 0 < index:
            index -= 1
            offset += len(self._lines(index))
        while index < len(self.cards) - 1 and offset >= len(self._lines(index)):
            offset -= len(self._lines(index))
            index += 1
        return index, max(0, offset)

    def _lines(self, index: int) -> list[Strip]:
        if index not in self._laid_out:
            if len(self._laid_out) > MAX_CACHED_CARDS:
                self._laid_out.clear()
            self._laid_out[index] = [
                Strip(text.render(self.app.console)) for text in self._wrapped(index)
            ]
        return self._laid_out[index]

    def _wrapped(self, index: int) -> list[Text]:
        console, width = self.app.console, max(20, self.size.width - 2)
        paragraphs = (marked(paragraph, self._words) for paragraph in self._paragraphs(index))
        return [text for paragraph in paragraphs for text in paragraph.wrapped(console, width)]

    def plain_lines(self) -> list[str]:
        return [self._lines(index)[offset].text for index, offset in self._visible]

    def _paragraphs(self, index: int) -> Iterator[Paragraph]:
        card, digits = self.cards[index], len(str(len(self.cards)))
        is_open = (card.event.key in self.opened) != (self.all_open and not card.agent)
        paragraphs = list(
            turn_lines(card.session, card.event, card.friction, is_open and not card.agent)
        )
        if card.agent:
            summary = f"{'▾' if is_open else '▸'} sub-agent, {count(card.agent.tool_calls, 'call')}"
            paragraphs.append(line(summary, "blue", lead="  "))
        following = self.cards[index + 1].event.kind if index + 1 < len(self.cards) else None
        if following and (card.event.kind, following) != ("call", "call"):
            paragraphs.append(line())
        for number, each in enumerate(paragraphs):
            mark = "!" if card.is_trouble and not number else " "
            gutter = Text.assemble(
                (f"{'' if number else card.turn:>{digits}}", "dim"), (mark, "bold yellow"), " "
            )
            yield Paragraph(
                each.text, Text.assemble(gutter, ("┆ " * card.depth, "blue"), each.lead)
            )

    def render_line(self, y: int) -> Strip:
        style = self.line_style
        if y >= len(self._visible):
            return Strip.blank(self.size.width, style)
        index, offset = self._visible[y]
        lines, bar = self._lines(index), Segment(" ")
        is_gap = offset == len(lines) - 1 and offset > 0 and not lines[offset].text.strip(" ┆")
        if index == self.cursor and not is_gap:
            style += self.get_component_rich_style("card-list--cursor")
            bar = Segment("▌", self.get_component_rich_style("card-list--bar", partial=True))
        text = lines[offset].apply_style(style).adjust_cell_length(self.size.width - 1, style)
        return Strip([*Strip([bar]).apply_style(style), *self.selectable(text, y)])
