"""`ax install`, and the options that `ax uninstall` shares with it."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import get_args

import click

from ax_tui.actions import install as action
from ax_tui.core import config
from ax_tui.core.config import RetroMode
from ax_tui.core.errors import UsageError
from ax_tui.core.paths import Client
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import (
    client_option,
    dry_run_option,
    json_option,
    naming_clients,
    with_store,
    yes_option,
)
from ax_tui.ui.display import shapes
from ax_tui.ui.display.text import line


def target_options(function: Callable[..., None]) -> Callable[..., None]:
    scope = click.option(
        "--scope", type=click.Choice(["user", "project"]), help="The default is user."
    )
    repo = click.option(
        "--repo",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="The project, if not this one.",
    )
    return scope(repo(client_option(yes_option(dry_run_option(json_option(function))))))


def checkout_for(scope: str | None, repo: Path | None) -> Path | None:
    if scope == "user" and repo:
        raise UsageError(
            "--repo names a project, so it cannot go with --scope user. Drop one of them."
        )
    return action.project_at(repo or Path.cwd()) if repo or scope == "project" else None


@click.command("install")
@click.option("--retro", type=click.Choice(get_args(RetroMode)), help="Who writes retros.")
@click.option("--no-mcp", is_flag=True, help="Leave the MCP server out.")
@target_options
@with_store
@naming_clients
def command(
    retro: RetroMode | None,
    no_mcp: bool,
    scope: str | None,
    repo: Path | None,
    client: Client | None,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Add ax's hooks, skills and MCP server to your agents, after any that they have.

    Each of {clients} gets those that ax has for it.

    Example: ax install --retro agent
    """
    plan = action.plan_install(checkout_for(scope, repo), client, not no_mcp)
    go = output.confirm(
        plan.edits, plan.notes, yes=yes or not plan.edits, dry_run=dry_run, as_json=as_json
    )
    if go and not (retro or yes or action.has_chosen_a_retro_mode()) and sys.stdin.isatty():
        retro = _ask_who_writes_retros()
    notes = action.install(plan, retro) if go else []
    mode = config.load().retros.mode
    if as_json:
        written = [str(edit.path) for edit in plan.edits] if go else []
        output.print_json(
            {"written": written, "edits": shapes.edits(plan.edits), "retro": mode, "notes": notes}
        )
    elif go:
        output.say(
            "Installed. Sessions that start from now on have ax."
            if plan.edits
            else "Already installed."
        )
        output.say(
            f"Retros: {mode}. {action.retro_modes()[mode]} Change it with `ax config retros.mode`."
        )
        for note in notes:
            output.say(note)


def _ask_who_writes_retros() -> RetroMode:
    modes = action.retro_modes()
    choices = [line(cost, lead=f"  {mode:<9}") for mode, cost in modes.items()]
    output.print_lines(
        [line(), line("Who should write each session's retro?", "bold"), *choices], stderr=True
    )
    chosen: RetroMode = click.prompt(
        "Retros", type=click.Choice(list(modes)), default=action.retro_mode_by_default(), err=True
    )
    return chosen
