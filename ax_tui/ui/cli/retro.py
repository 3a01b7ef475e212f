"""`ax retro`."""

import sys
from typing import get_args

import click
from msgspec.structs import asdict

from ax_tui.core import receipts, times
from ax_tui.core.findings import Author
from ax_tui.history.queries import sessions
from ax_tui.history.queries.retros import RetroView, retro_of
from ax_tui.history.queries.scope import Scope
from ax_tui.store import database
from ax_tui.store.graph import session_lists
from ax_tui.ui.cli import completion, output
from ax_tui.ui.cli.options import (
    json_option,
    limit_option,
    model_option,
    phase_option,
    read_stdin,
    session_option,
    with_explained_faults,
    with_store,
)
from ax_tui.ui.cli.scopes import listing_everywhere, nothing_listed
from ax_tui.ui.cli.tables import print_titles
from ax_tui.ui.display import shapes


@click.group("retro", invoke_without_command=True)
@session_option
@phase_option("The phase of work that this closes.")
@click.option("--free-form", is_flag=True, help="Take prose instead of JSON.")
@click.option(
    "--author",
    type=click.Choice(get_args(Author)),
    help="The default is agent, unless it is typed.",
)
@json_option
@with_explained_faults
def command(
    session_id: str | None, phase: str | None, free_form: bool, author: Author | None, as_json: bool
) -> None:
    """Save the retro on stdin: JSON with tried, worked, failed and next.

    Example: ax retro --session 7f2abd2d < retro.json
    """
    if click.get_current_context().invoked_subcommand:
        return
    from ax_tui.actions import retro as action
    from ax_tui.lessons.retros.receipts import receipt_for

    given, is_typed = action.calling_session(session_id), sys.stdin.isatty()
    if is_typed:
        output.warn("Type the retro, then press Ctrl+D.")
    retro = action.parse(read_stdin(), free_form)
    if database.prepare_folder():
        database.open_store()
        view = retro_of(
            action.save(given, retro, author or action.likely_author(is_typed), phase or "")
        )
        shape, message = (
            shapes.retro(view),
            f"Saved the retro of {sessions.short_ids([view.session.id])[0]}.",
        )
    else:
        given = action.resolved_read_only(given)
        receipt = receipt_for(given, retro, phase or "")
        shape = {"session": given, **asdict(retro), "author": "agent", "receipt": receipt}
        message = receipts.explained(receipt, "ax retro")
    if as_json:
        output.print_json(shape)
    else:
        output.say(message)


@command.command("list")
@limit_option
@json_option
@listing_everywhere
def list_retros(limit: int, as_json: bool, scope: Scope) -> None:
    """List retros, newest first, those of sub-agents included.

    Example: ax retro list --limit 10
    """
    ids = session_lists.newest_within(scope.within, subagents=True, limit=limit)
    found = list(map(retro_of, sessions.sessions_by_id(ids)))
    if as_json:
        output.print_json({"retros": list(map(shapes.retro, found))})
        return
    from ax_tui.ui.display.sessions import ending_label

    rows = [
        (
            short,
            times.local(r.session.started_at),
            r.author,
            ending_label(r.ending).plain,
            r.session.title,
        )
        for short, r in zip(sessions.short_ids(ids), found, strict=True)
    ]
    print_titles(
        ("Session", "Started", "Author", "Ending", "Title"),
        rows,
        nothing_listed(scope, "retros", "No retros yet. Run `ax ingest` to read your transcripts."),
        spare=("Author", "Ending"),
    )


@command.command("show")
@click.argument("session_id", metavar="ID", shell_complete=completion.sessions)
@json_option
@with_store
def show(session_id: str, as_json: bool) -> None:
    """Show one session's retro.

    Example: ax retro show 7f2abd2d
    """
    _print(retro_of(sessions.find_session(session_id)), as_json)


@command.command("write")
@click.argument("session_id", metavar="ID", shell_complete=completion.sessions)
@model_option
@json_option
@with_store
def write(session_id: str, model: str, as_json: bool) -> None:
    """Have a model write one session's retro now. It counts against the daily cap.

    Example: ax retro write 7f2abd2d --model 'http://localhost:11434/v1#qwen3'
    """
    from ax_tui.actions.retro import write_now

    _print(retro_of(write_now(session_id, model)), as_json)


def _print(view: RetroView, as_json: bool) -> None:
    if as_json:
        output.print_json(shapes.retro(view))
    else:
        from ax_tui.ui.display.sessions import retro_lines

        output.print_lines(retro_lines(view))
