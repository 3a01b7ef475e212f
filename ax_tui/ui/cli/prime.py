"""`ax prime`."""

from pathlib import Path

import click

from ax_tui.core.paths import Client
from ax_tui.fixes.delivery.priming import priming_for
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import (
    client_option,
    json_option,
    naming_clients,
    phase_option,
    with_store,
)


@click.command("prime")
@phase_option("Only this phase's lessons, and those of none.")
@client_option
@json_option
@with_store
@naming_clients
def command(phase: str | None, client: Client | None, as_json: bool) -> None:
    """Print the accepted lessons that no file in this checkout already gives a session.

    Example: ax prime --client {client}
    """
    priming = priming_for(Path.cwd(), client, phase)
    if as_json:
        output.print_json({"text": priming.text, "lessons": priming.lessons})
    elif priming.text:
        output.say(priming.text)
    else:
        output.warn(
            "Nothing to add: no lesson is accepted here, or this checkout's files give them all."
        )
