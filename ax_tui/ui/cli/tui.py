"""`ax tui`."""

import gc
import os
import sys

import click

from ax_tui.core.errors import UsageError
from ax_tui.ui.cli.options import with_store


def ensure_a_screen() -> None:
    """Under `ax serve`, the screen is a browser at the other end of a pipe."""
    if not ((sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TEXTUAL_DRIVER")):
        raise UsageError(
            "The app needs a terminal. In a script, use `ax ingest` and `ax improve list`."
        )


@click.command("tui")
@with_store
def command() -> None:
    """Open the app. It reads new transcripts in the background; press ? in it for the keys.

    Example: ax tui
    """
    ensure_a_screen()
    run_app()


def run_app() -> None:
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # A query's thread must give way to a key press sooner.
    from ax_tui.ui.tui.app import AxApp
    from ax_tui.ui.tui.panes.start import WANTS_THE_DEMO

    app = AxApp()
    if app.run() == WANTS_THE_DEMO:
        os.execv(sys.executable, [sys.executable, "-P", "-m", "ax_tui", "demo"])
    sys.exit(app.return_code or 0)
