"""`ax demo`."""

import contextlib
import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

import click

from ax_tui.actions.demo import building
from ax_tui.core.clients import CLIENTS, TRANSCRIPT_VARIABLES
from ax_tui.core.errors import UsageError
from ax_tui.ui.cli import output, tui
from ax_tui.ui.cli.options import with_explained_faults


@click.command("demo")
@click.option(
    "--keep",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Only build it, in this new folder.",
)
@with_explained_faults
def command(keep: Path | None) -> None:
    """Open the app on an invented project, in a temporary folder. Nothing of yours is touched.

    Example: ax demo
    """
    if keep is None:
        tui.ensure_a_screen()
    elif keep.exists() and (keep.is_file() or any(keep.iterdir())):
        raise UsageError(f"{keep} is not empty. Name a new folder.")
    for signals in (
        signal.SIGHUP,
        signal.SIGTERM,
    ):  # So that closing the terminal removes the folder.
        signal.signal(signals, lambda number, frame: sys.exit(1))
    output.warn("Inventing three months of history…")
    with (
        contextlib.nullcontext(keep)
        if keep
        else tempfile.TemporaryDirectory(prefix="ax-demo-") as folder
    ):
        home = Path(folder).resolve()
        with building.inside(home) as project:
            building.build(project)
            if keep is None:
                tui.run_app()
    if keep:
        variables = {
            "HOME": home,
            "AX_HOME": home / "ax",
            **{
                each.profile_variable: each.variable_for(
                    str(home / each.profile.removeprefix("~/"))
                )
                for each in CLIENTS.values()
            },
            **dict.fromkeys(filter(os.environ.get, TRANSCRIPT_VARIABLES), ""),
        }
        settings = " ".join(f"{name}={shlex.quote(str(path))}" for name, path in variables.items())
        output.say(f"cd {shlex.quote(str(project))} && {settings} ax tui")
