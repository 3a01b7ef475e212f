"""`ax retro`."""

import click

from ax_tui.cli import output, shapes
from ax_tui.cli.options import json_option, limit_option, with_store
from ax_tui.cli.sessions import NO_SESSIONS
from ax_tui.core import times
from ax_tui.core.text import clip
from ax_tui.history import sessions
from ax_tui.history.retros import retro_of


@click.group("retro")
def command() -> None:
    """Show what sessions tried, what worked, what failed, and what to do next."""


@command.command("list")
@limit_option
@json_option
@with_store
def list_retros(limit: int, as_json: bool) -> None:
    """List retros, newest first, those of sub-agents included.

    Example: ax retro list --limit 10
    """
    ids = sessions.session_ids(subagents=True, limit=limit)
    found = list(map(retro_of, sessions.sessions_by_id(ids)))
    if as_json:
        output.print_json({"retros": list(map(shapes.retro, found))})
        return
    rows = [
        (
            short,
            times.local(r.session.started_at),
            r.author,
            len(r.retro.failed),
            len(r.retro.next),
            clip(r.session.title, 70),
        )
        for short, r in zip(output.short_ids(ids), found, strict=True)
    ]
    output.print_table(
        ("Session", "Started", "Author", "Failed", "Next", "Title"), rows, NO_SESSIONS
    )


@command.command("show")
@click.argument("session_id", metavar="ID")
@json_option
@with_store
def show(session_id: str, as_json: bool) -> None:
    """Show one session's retro.

    Example: ax retro show 7f2abd2d
    """
    view = retro_of(sessions.find_session(session_id))
    if as_json:
        output.print_json(shapes.retro(view))
    else:
        from ax_tui.display.sessions import retro_lines

        output.print_lines(retro_lines(view))
