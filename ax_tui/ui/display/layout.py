"""Paragraphs that shape themselves to the width that they are given."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from math import ceil

from rich.console import Console
from rich.text import Text

from ax_tui.ui.display.text import LEVELS, Paragraph, without_ticks

LEAST_FOR_TWO_COLUMNS = 104
_GUTTER = 5


class OneLine(Paragraph):
    """It is cut where it would wrap."""

    def wrapped(self, console: Console, width: int) -> list[Text]:
        text = Text.assemble(self.lead, without_ticks(self.text))
        text.truncate(width, overflow="ellipsis")
        return [text]


class Rule(Paragraph):
    """A heading, with a line to the edge."""

    def wrapped(self, console: Console, width: int) -> list[Text]:
        text = Text.assemble(self.text, " ", ("─" * width, "dim"))
        text.truncate(width)
        return [text]


class SideBySide(Paragraph):
    """Two columns, or one above the other where they would be too narrow."""

    def __init__(self, left: Iterable[Paragraph], right: Iterable[Paragraph]) -> None:
        super().__init__(Text())
        self._columns = list(left), list(right)

    def wrapped(self, console: Console, width: int) -> list[Text]:
        is_split = width >= LEAST_FOR_TWO_COLUMNS and all(self._columns)
        own = (width - _GUTTER) // 2 if is_split else width
        left, right = (
            [text for paragraph in column for text in paragraph.wrapped(console, own)]
            for column in self._columns
        )
        if not is_split:
            return [*left, *[Text()] * bool(left and right), *right]
        return [
            Text.assemble(one, " " * (own + _GUTTER - one.cell_len), other)
            for one, other in zip_longest(left, right, fillvalue=Text())
        ]


class Bars(Paragraph):
    """A bar for each value, as many rows high as there are `labels`, which stand to their left."""

    def __init__(self, labels: list[Text], values: Sequence[float], style: str) -> None:
        super().__init__(Text())
        self._labels, self._values, self._style = labels, values, style

    def wrapped(self, console: Console, width: int) -> list[Text]:
        room = max(1, width - self._labels[0].cell_len)
        values, rows = self._values[-room:], len(self._labels)
        step, most = min(4, room // len(values)), max(values) or 1
        heights = [ceil(value / most * rows * len(LEVELS)) for value in values]
        return [
            Text.assemble(label, *(self._cell(height, row, step) for height in heights))
            for label, row in zip(self._labels, reversed(range(rows)), strict=True)
        ]

    def _cell(self, height: int, row: int, step: int) -> tuple[str, str]:
        level = min(height - row * len(LEVELS), len(LEVELS))
        if level > 0:
            return (LEVELS[level - 1] * max(1, step - 1)).ljust(step), self._style
        return ("·" * (row == 0)).ljust(step), "dim"
