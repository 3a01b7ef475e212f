"""`ax uninstall`."""

from pathlib import Path

import click

from ax_tui.actions import uninstall as action
from ax_tui.core.errors import AxError
from ax_tui.core.paths import Client, tilde
from ax_tui.ui.cli import output
from ax_tui.ui.cli.install import checkout_for, target_options
from ax_tui.ui.cli.options import with_explained_faults
from ax_tui.ui.display import shapes


@click.command("uninstall")
@target_options
@with_explained_faults
def command(
    scope: str | None,
    repo: Path | None,
    client: Client | None,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Remove ax's hooks, skills and MCP server. What it has learned, and what you accepted, stay.

    Example: ax uninstall --scope project
    """
    plan = action.plan_uninstall(checkout_for(scope, repo), client)
    go = output.confirm(
        plan.edits, plan.notes, yes=yes or not plan.edits, dry_run=dry_run, as_json=as_json
    )
    elsewhere = action.uninstall(plan) if go else []
    if as_json:
        written = [str(edit.path) for edit in plan.edits] if go else []
        output.print_json({"written": written, "edits": shapes.edits(plan.edits)})
    elif go and not plan.unreadable:
        see = " Mind the notes above." if plan.notes else ""
        output.say(f"Removed ax from the clients.{see}" if plan.edits else "ax has no hooks there.")
    if plan.unreadable:
        raise AxError(" ".join([*plan.unreadable, "Only the hooks there are left to remove."]))
    for path in elsewhere:
        output.warn(
            f"Hooks remain in {tilde(path)}. Remove them with --repo DIR, --scope or --client."
        )
