"""Print columns. Rich's tables would double the time that a listing takes."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

import click

from ax_tui.core.text import plain
from ax_tui.ui.cli.output import PIPE_WIDTH, warn

_GAP = "  "
_LEAST_ROOM = 20


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]], empty: str = "") -> None:
    """The last column takes whatever width is left. `empty` says what to do when there are no rows."""
    if not rows:
        if empty:
            warn(empty)
        return
    from rich.cells import cell_len

    cells = [[" ".join(plain(str(each)).split("\n")) for each in row] for row in [headings, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)][:-1]
    used = sum(widths) + len(_GAP) * len(widths)
    screen = shutil.get_terminal_size().columns
    room = max(_LEAST_ROOM, (screen if sys.stdout.isatty() else max(screen, PIPE_WIDTH)) - used)
    for row in cells:
        lead = "".join(
            _padded(text, width - cell_len(text), isinstance(first, int)) + _GAP
            for text, width, first in zip(row, widths, rows[0], strict=False)
        )
        line = (lead + ("\n" + " " * used).join(_wrapped(row[-1], room))).rstrip()
        click.echo(click.style(line, bold=True, dim=True) if row is cells[0] else line)


def _padded(text: str, spaces: int, is_number: bool) -> str:
    return " " * spaces + text if is_number else text + " " * spaces


def _wrapped(text: str, room: int) -> list[str]:
    from rich.cells import chop_cells

    lines = textwrap.wrap(text, room, break_on_hyphens=False)
    return [
        part for line in lines for part in ([line] if line.isascii() else chop_cells(line, room))
    ]
