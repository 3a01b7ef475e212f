"""`ax tui`."""

import sys

import click

from ax_tui.cli.options import with_store
from ax_tui.core.errors import UsageError


@click.command("tui")
@with_store
def command() -> None:
    """Open the app. It reads new transcripts in the background; press ? in it for the keys.

    Example: ax tui
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError(
            "The app needs a terminal. In a script, use `ax ingest` and `ax improve list`."
        )
    from ax_tui.tui.app import AxApp

    app = AxApp()
    app.run()
    sys.exit(app.return_code or 0)
