"""`ax forget`."""

import click

from ax_tui.actions import forget as action
from ax_tui.core import times
from ax_tui.core.errors import UsageError
from ax_tui.core.paths import tilde
from ax_tui.core.text import count
from ax_tui.loop.catch_up import catch_up
from ax_tui.store.ledger import tombstones
from ax_tui.ui.cli import completion, output
from ax_tui.ui.cli.options import json_option, with_store, yes_option
from ax_tui.ui.cli.tables import print_table


@click.command("forget")
@click.argument("session", required=False, shell_complete=completion.sessions)
@click.option("--repo", metavar="NAME|DIR", help="A repository, in all of its checkouts.")
@click.option(
    "--folder",
    type=click.Path(file_okay=False, readable=False),
    metavar="DIR",
    help="Whatever ran at or below a folder.",
)
@click.option("--list", "listing", is_flag=True, help="Show what has been forgotten.")
@click.option("--lift", metavar="NAME", help="Read something in that list again.")
@yes_option
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@json_option
@with_store
def command(
    session: str | None,
    repo: str | None,
    folder: str | None,
    listing: bool,
    lift: str | None,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Remove a session or a repository from all that ax keeps, and never read it again.

    Example: ax forget --repo ~/work/client
    """
    if sum(map(bool, (session, repo, folder, listing, lift))) != 1:
        raise UsageError("Give one of SESSION, --repo, --folder, --list and --lift.")
    if listing:
        return _list(as_json)
    if lift:
        if dry_run:
            raise UsageError("--lift has no dry run. See what there is to lift with --list.")
        name = action.lift(lift)
        said = f"ax reads {tilde(name)} again, as far as its transcripts are still on disk."
        return output.print_json({"lifted": name}) if as_json else output.say(said)
    catch_up()
    if session:
        plan = action.plan_session(session)
    else:
        plan = action.plan_repository(repo) if repo else action.plan_folder(folder or "")
    if go := output.confirm([], plan.notes, yes=yes, dry_run=dry_run, as_json=as_json):
        action.forget(plan)
    if as_json:
        output.print_json({"name": plan.name, "sessions": plan.covers.sessions, "forgotten": go})
    elif go:
        output.say(f"Forgot {count(len(plan.covers.sessions), 'session')}.")
    return None


def _list(as_json: bool) -> None:
    found = [
        (tombstone.name, tombstone.at, len(tombstone.covers.sessions))
        for tombstone in tombstones.listed()
    ]
    if as_json:
        shaped = [{"name": name, "at": times.iso(at), "sessions": n} for name, at, n in found]
        output.print_json({"tombstones": shaped})
    else:
        rows = [(times.local(at), sessions, tilde(name)) for name, at, sessions in found]
        print_table(("When", "Sessions", "Name"), rows, "Nothing has been forgotten.")
    for tombstone in tombstones.unfinished():
        output.warn(
            f"Forgetting {tilde(tombstone.name)} was cut short. Run `ax ingest` to finish it."
        )
