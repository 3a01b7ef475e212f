"""`ax flag`, which is also `ax oops` and `ax incident`."""

import contextlib
import select
import sys
from pathlib import Path
from typing import BinaryIO

import click

from ax_tui.core import receipts
from ax_tui.core.ids import short_id
from ax_tui.knowledge.team.incidents import GUIDE
from ax_tui.store import database
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import (
    json_option,
    model_option,
    read_stdin,
    read_text,
    session_option,
    with_explained_faults,
)
from ax_tui.ui.cli.scopes import current_folder
from ax_tui.ui.display import shapes

# An agent's shell may leave stdin open with nothing to come.
STDIN_WAIT_SECONDS = 3


@click.command("flag")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option(
    "--input", "file", type=click.File("rb"), metavar="FILE", help="Read the text from here."
)
@session_option
@model_option
@json_option
@with_explained_faults
def command(
    words: tuple[str, ...], file: BinaryIO | None, session_id: str | None, model: str, as_json: bool
) -> None:
    """Report an incident. With no text, print what to gather. Also `ax oops` and `ax incident`.

    Example: ax flag "I edited the built file. The user said: always edit the template in src/."
    """
    from ax_tui.actions.flag import flag, flag_by_receipt
    from ax_tui.actions.retro import likely_author

    text = "\n".join([" ".join(words), read_text(file) if file else ""]).strip() or _piped().strip()
    if not text:
        output.print_json({"entries": [], "guide": GUIDE}) if as_json else output.say(GUIDE)
        return
    folder = Path(current_folder())
    if database.prepare_folder():
        database.open_store()
        done = flag(text, folder, session_id, likely_author(sys.stdin.isatty()), model)
    else:
        done = flag_by_receipt(text, folder, session_id)
    for note in done.notes:
        output.warn(note)
    if as_json:
        output.print_json(
            shapes.flagged(done) | ({"receipt": done.receipt} if done.receipt else {})
        )
        return
    if done.receipt:
        output.say(receipts.explained(done.receipt, "ax flag"))
    for each, kind in done.entries.items():
        output.say(f"{each}  {'incident' if kind == 'episodic' else 'learning'}")
    if done.sig:
        output.say(f"Its proposal: ax improve show {short_id(done.sig)}")


def _piped() -> str:
    if sys.stdin.isatty():
        return ""
    with contextlib.suppress(OSError):
        if not select.select([sys.stdin], [], [], STDIN_WAIT_SECONDS)[0]:
            return ""
    return read_stdin()
