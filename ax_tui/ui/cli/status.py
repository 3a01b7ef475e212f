"""`ax status`."""

import click
from msgspec.structs import asdict

from ax_tui.core.text import count
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.report.awaiting import Awaiting, awaiting_in
from ax_tui.store import database
from ax_tui.store.graph import sessions
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option, with_explained_faults
from ax_tui.ui.cli.scopes import refuse_both, repo_option, scope_for


@click.command("status")
@json_option
@repo_option
@click.option("--all", "everywhere", is_flag=True, help="Every repository.")
@with_explained_faults
def command(as_json: bool, repo: str | None, everywhere: bool) -> None:
    """Print one line of what awaits you, fit for a status line. It only reads.

    Example: ax status --all
    """
    refuse_both(repo, everywhere)
    found, text = _status(repo, everywhere)
    if as_json:
        output.print_json({**asdict(found), "text": text})
    else:
        output.say(text)


def _status(repo: str | None, everywhere: bool) -> tuple[Awaiting, str]:
    try:
        if database.exists():
            database.open_as_it_is()
    except database.NeedsUpgrade:
        return Awaiting(), "ax: run `ax ingest` to finish upgrading"
    if not (database.exists() and sessions.has_any()):
        return Awaiting(), "ax: no sessions read yet; run `ax ingest`"
    found = awaiting_in(Scope() if everywhere else scope_for(repo))
    parts = {
        f"{count(found.broken, 'fix', 'fixes')} broken": found.broken,
        f"{count(found.verdicts, 'verdict')} due": found.verdicts,
        count(found.proposals, "proposal"): found.proposals,
        f"{count(found.unreflected, 'session')} to reflect on": found.unreflected,
    }
    return found, f"ax: {' · '.join(filter(parts.get, parts)) or 'nothing awaits you'}"
