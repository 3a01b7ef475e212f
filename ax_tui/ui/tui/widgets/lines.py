"""What the widgets that draw their own lines have in common."""

from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class DrawsLines(Widget):
    """Textual works out `rich_style` anew on each use, so it is asked once a frame, not once a line."""

    line_style = Style()

    def render_lines(self, crop: Region) -> list[Strip]:
        self.line_style = self.rich_style
        return super().render_lines(crop)
