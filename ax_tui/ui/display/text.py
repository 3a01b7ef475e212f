"""The few kinds of line that every view is made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from math import ceil

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ax_tui.core.markdown import BOLD, CODE_SPAN, SELF_LINK
from ax_tui.core.text import plain

Place = tuple[str, int | None]
CODE = "cyan"
# A code span's backticks. They are drawn only where there is no colour to set it apart.
_TICKS = "not bold cyan"
VERDICT_COLOURS = {
    "adopted": "green",
    "partial": "cyan",
    "ignored": "yellow",
    "regressed": "red",
    "no_longer_needed": "blue",
}
LEVELS = "▁▂▃▄▅▆▇█"


class Paragraph:
    """Text that wraps with its later lines hanging under the first, clear of `lead`.

    `place` is the session and the turn that it tells of, which the app can open. `item` is the
    section and the words of a retro's item, which the app can turn into a proposal. One that `cites`
    its place has that printed after it, where there is no app to open it.
    """

    __slots__ = ("cites", "item", "lead", "place", "text")

    def __init__(self, text: Text, lead: Text | None = None, place: Place | None = None) -> None:
        self.text, self.lead, self.place = text, lead or Text(), place
        self.item: tuple[str, str] | None = None
        self.cites = False

    def wrapped(self, console: Console, width: int) -> list[Text]:
        indent = self.lead.cell_len
        has_colour = console.color_system and not console.no_color
        text = without_ticks(self.text) if has_colour else self.text
        lines = text.wrap(console, max(8, width - indent), overflow="fold")
        leads = [self.lead, *[Text(" " * indent)] * (len(lines) - 1)]
        return [Text.assemble(lead, line) for lead, line in zip(leads, lines, strict=False)]


def literal(text: str, style: str = "") -> Text:
    return Text(plain(text), style)


def with_code(text: str, style: str = "") -> Text:
    """Prose in which `code spans` are coloured."""
    styled = literal(text, style)
    for span in CODE_SPAN.finditer(styled.plain[:2000]):
        styled.stylize(CODE, *span.span(2))
        styled.stylize(_TICKS, span.start(), span.start(2))
        styled.stylize(_TICKS, span.end(2), span.end())
    return styled


def with_marks(text: str, style: str = "") -> Text:
    """A message in Markdown: its code is coloured, its **bold** is bold, and an address stands once."""
    styled, edges = with_code(SELF_LINK.sub(r"\1", text), style), list[int]()
    outside_code = CODE_SPAN.sub(lambda span: "x" * len(span[0]), styled.plain)
    for bold in BOLD.finditer(outside_code):
        styled.stylize("bold", *bold.span(1))
        edges += [bold.start(), *bold.span(1), bold.end()]
    return _without(styled, edges)


def without_ticks(text: Text) -> Text:
    edges = sorted(edge for span in text.spans if span.style == _TICKS for edge in span[:2])
    return _without(text, edges)


def _without(text: Text, edges: list[int]) -> Text:
    """Leave out what is between each pair of edges."""
    return Text().join(list(text.divide(edges))[::2]) if edges else text


def told_apart(title: Text, others: Iterable[str], width: int) -> Text:
    """The title cut to `width`. If it would then read like one of the `others`, its middle goes too."""
    cut, own = title.copy(), title.plain
    if title.cell_len > width:
        shared = max((_shared(own, other) for other in others if other != own), default=0)
        opening = max(own.rfind(" ", 0, width // 3), 0) or width // 3
        difference = own.rfind(" ", opening, shared) + 1
        if shared - difference > width // 3:  # One long word, such as a path.
            difference = shared - width // 6
        if cell_len(own[:shared]) > width - 6 and difference > opening + 2:
            cut = Text.assemble(title[:opening], (" … ", "dim"), title[difference:])
    cut.truncate(width, overflow="ellipsis")
    return cut


def _shared(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip_longest(one, other)) if a != b), len(one))


def verdict_words(verdict: str | None, is_guarded: bool) -> str:
    return "guarded" if is_guarded else (verdict or "no verdict yet").replace("_", " ")


def column(text: str, width: int, style: str = "dim", *, right: bool = False) -> Text:
    """A cell of a fixed width, with the gap after it, so that rows line up."""
    cell = literal(text, style)
    cell.truncate(width, overflow="ellipsis")
    cell.align("right" if right else "left", width)
    return Text.assemble(cell, "  ")


def sparkline(values: Sequence[float], style: str = "cyan") -> Text:
    """One mark for each value. A zero is a dot, so that it differs from a little."""
    most = max(values, default=0) or 1
    return Text.assemble(
        *(
            (LEVELS[ceil(value / most * len(LEVELS)) - 1], style) if value > 0 else ("·", "dim")
            for value in values
        )
    )


def line(text: str = "", style: str = "", lead: str = "") -> Paragraph:
    return Paragraph(with_code(text, style), Text(lead, style))


def section(heading: str, body: Iterable[Paragraph], style: str = "bold") -> Iterator[Paragraph]:
    """Nothing at all when the body is empty."""
    for index, paragraph in enumerate(body):
        if index == 0:
            yield line()
            yield line(heading, style)
        yield paragraph


def bullets(items: Iterable[str]) -> Iterator[Paragraph]:
    return (line(item, lead="• ") for item in items)


def facts(*parts: str | None) -> Paragraph:
    return Paragraph(literal(" · ".join(filter(None, parts)), "dim"))
