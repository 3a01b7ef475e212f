"""Print columns. Rich's tables would double the time that a listing takes."""

import shutil
import sys
import textwrap
from bisect import bisect_left
from collections.abc import Sequence

import click

from ax_tui.core.text import plain
from ax_tui.ui.cli.output import PIPE_WIDTH, console, warn

_GAP = "  "
_LEAST_ROOM = 20
_TITLE_ROOM = 40
_VERDICT_COLUMNS = ("Verdict", "State")


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]], empty: str = "") -> None:
    """The last column wraps in whatever width is left. `empty` says what to do when there are no rows."""
    if not rows:
        if empty:
            warn(empty)
        return
    from rich.cells import cell_len

    cells = _cells([headings, *rows])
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


def print_titles(
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    empty: str = "",
    spare: Sequence[str] = (),
) -> None:
    """One line for each row, whose last cell is a title. Only a terminal has it cut or coloured.

    The `spare` columns go, in that order, until the titles have room.
    """
    if not rows:
        return print_table(headings, rows, empty)
    from rich.cells import cell_len

    cells, screen = _cells([headings, *rows]), shutil.get_terminal_size().columns
    widths = {n: max(cell_len(row[n]) for row in cells) for n in range(len(headings) - 1)}
    wanted = min(_TITLE_ROOM, max(cell_len(row[-1]) for row in cells))
    for heading in spare if sys.stdout.isatty() else ():
        if screen - sum(width + len(_GAP) for width in widths.values()) < wanted:
            del widths[headings.index(heading)]
    lines = [
        [
            _padded(row[n], width - cell_len(row[n]), isinstance(rows[0][n], int)) + _GAP
            for n, width in widths.items()
        ]
        + row[-1:]
        for row in cells
    ]
    click.secho("".join(lines[0]), bold=True, dim=True)
    if sys.stdout.isatty():
        _draw(lines[1:], [headings[n] for n in widths])
    else:
        click.echo("\n".join("".join(line).rstrip() for line in lines[1:]))
    return None


def _draw(lines: list[list[str]], headings: list[str]) -> None:
    from rich.text import Text

    from ax_tui.ui.display.text import VERDICT_COLOURS, told_apart, with_code, without_ticks

    target = console()
    titles = [with_code(line[-1]) for line in lines]
    if target.color_system and not target.no_color:
        titles = list(map(without_ticks, titles))
    in_order = sorted({title.plain for title in titles})
    for line, title in zip(lines, titles, strict=True):
        lead = Text()
        for heading, cell in zip(headings, line, strict=False):
            said = cell.rpartition(":")[2].strip().replace(" ", "_")
            lead.append(cell, VERDICT_COLOURS.get(said) if heading in _VERDICT_COLUMNS else None)
        place = bisect_left(in_order, title.plain)  # Those most like it sort next to it.
        room = max(_LEAST_ROOM, target.width - lead.cell_len)
        cut = told_apart(title, in_order[max(0, place - 1) : place + 2], room)
        target.print(lead + cut, soft_wrap=True)


def _cells(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[" ".join(plain(str(each)).split("\n")) for each in row] for row in rows]


def _padded(text: str, spaces: int, is_number: bool) -> str:
    return " " * spaces + text if is_number else text + " " * spaces


def _wrapped(text: str, room: int) -> list[str]:
    from rich.cells import chop_cells

    lines = textwrap.wrap(text, room, break_on_hyphens=False)
    return [
        part for line in lines for part in ([line] if line.isascii() else chop_cells(line, room))
    ]
