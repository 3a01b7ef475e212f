"""`ax semantic`."""

import click

from ax_tui.actions import semantic
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, with_store


@click.command("semantic")
@click.argument("state", type=click.Choice(["on", "off"]), required=False)
@json_option
@with_store
def command(state: str | None, as_json: bool) -> None:
    """Merge corrections and retro items by meaning as well as by words.

    `on` downloads all-MiniLM-L6-v2 (90 MB) from Hugging Face, and `off` deletes it.

    Example: ax semantic on
    """
    if state:
        semantic.switch(state == "on")
    if as_json:
        output.print_json({"on": semantic.is_on()})
    else:
        output.say(f"Grouping by meaning is {'on' if semantic.is_on() else 'off'}.")
