"""The few kinds of line that every view is made of."""

from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.text import Text

from ax_tui.core.markdown import CODE_SPAN
from ax_tui.core.text import plain

Place = tuple[str, int | None]
CODE = "cyan"


class Paragraph:
    """Text that wraps with its later lines hanging under the first, clear of `lead`.

    `place` is the session and the turn that it tells of, which the app can open. `item` is the
    section and the words of a retro's item, which the app can turn into a proposal.
    """

    __slots__ = ("item", "lead", "place", "text")

    def __init__(self, text: Text, lead: Text | None = None, place: Place | None = None) -> None:
        self.text, self.lead, self.place = text, lead or Text(), place
        self.item: tuple[str, str] | None = None

    def wrapped(self, console: Console, width: int) -> list[Text]:
        indent = self.lead.cell_len
        lines = self.text.wrap(console, max(8, width - indent), overflow="fold")
        leads = [self.lead, *[Text(" " * indent)] * (len(lines) - 1)]
        return [Text.assemble(lead, line) for lead, line in zip(leads, lines, strict=False)]


def literal(text: str, style: str = "") -> Text:
    return Text(plain(text), style)


def with_code(text: str, style: str = "") -> Text:
    """Prose in which `code spans` are coloured. The backticks stay, for screens with no colour."""
    styled = literal(text, style)
    for span in CODE_SPAN.finditer(styled.plain[:2000]):
        styled.stylize(CODE, *span.span())
    return styled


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
