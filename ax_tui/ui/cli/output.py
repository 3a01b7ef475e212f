"""Data goes to stdout, and everything else to stderr. Rich loads only when something is drawn."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.text import plain, reference

if TYPE_CHECKING:
    from rich.console import Console

    from ax_tui.store.edits.edit import Edit
    from ax_tui.ui.display.text import Paragraph

PIPE_WIDTH = 120


def console(stderr: bool = False) -> Console:
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = max(made.width, PIPE_WIDTH)
    return made


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def say(text: str) -> None:
    click.echo(plain(text))


def warn(text: str) -> None:
    click.echo(plain(text), err=True)


def print_lines(paragraphs: Iterable[Paragraph], stderr: bool = False) -> None:
    target = console(stderr)
    for paragraph in paragraphs:
        if paragraph.cites and paragraph.place:
            paragraph.text.append(f" {plain(reference(*paragraph.place))}", "dim")
        for text in paragraph.wrapped(target, target.width):
            text.rstrip()
            target.print(text, soft_wrap=True)


def confirm(
    edits: list[Edit], notes: list[str], *, yes: bool, dry_run: bool, as_json: bool
) -> bool:
    """Show the diff and get a yes. False for a dry run; anything else short of a yes is an error."""
    from ax_tui.ui.display.diffs import edit_lines

    print_lines(edit_lines(edits, notes), stderr=as_json)
    if dry_run or yes:
        return not dry_run
    if not sys.stdin.isatty():
        raise UsageError(
            "Nothing was written: there is no terminal to ask on. Add --yes to go ahead."
        )
    if not click.confirm("Go ahead?", err=True):
        raise AxError("Nothing was written.")
    return True
