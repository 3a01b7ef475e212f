"""What the widgets that draw their own lines have in common."""

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget


class DrawsLines(Widget):
    """Textual works out `rich_style` anew on each use, so it is asked once a frame, not once a line."""

    line_style = Style()

    def render_lines(self, crop: Region) -> list[Strip]:
        self.line_style = self.rich_style
        return super().render_lines(crop)


class DrawsText(DrawsLines):
    """Its lines can be selected with the mouse, and copied."""

    def plain_lines(self) -> list[str]:
        raise NotImplementedError

    def selectable(self, strip: Strip, number: int) -> Strip:
        """`number` is this line's place among the `plain_lines`."""
        if (selection := self.text_selection) and (span := selection.get_span(number)):
            text = strip.text
            start, end = (
                cell_len(text[: span[0]]),
                cell_len(text if span[1] < 0 else text[: span[1]]),
            )
            style = Style(reverse=True)
            inside = Segment.apply_style(strip.crop(start, end), post_style=style)
            strip = Strip([*strip.crop(0, start), *inside, *strip.crop(end)])
        return strip.apply_offsets(0, number)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        parts = (
            text[span[0] : None if span[1] < 0 else span[1]].rstrip()
            for number, text in enumerate(self.plain_lines())
            if (span := selection.get_span(number))
        )
        return "\n".join(parts), "\n"

    def drop_selection(self) -> None:
        if self.is_attached and self.text_selection:
            self.screen.clear_selection()

    def text_select_all(self) -> None:
        """A double-click opens or folds here, and selects nothing."""
