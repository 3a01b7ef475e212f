"""`ax serve`."""

import click

from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import with_store


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8520,
    show_default=True,
    help="0 picks a free one.",
)
@with_store
def command(port: int) -> None:
    """Serve the app to a browser on this machine. Each link that it prints works once.

    Example: ax serve --port 8520
    """
    from ax_tui.ui.web.server import serve

    output.warn("Open the latest link below. Each works once. Press Ctrl+C to stop.")
    serve(port, output.say)
