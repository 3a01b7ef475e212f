"""`ax sessions`."""

import click
from msgspec.structs import replace

from ax_tui.core import clock, times
from ax_tui.core.text import clip, count
from ax_tui.history.queries import periods, sessions
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.sessions import SessionView
from ax_tui.store.graph import session_lists
from ax_tui.ui.cli import output, session_show
from ax_tui.ui.cli.options import client_option, json_option, limit_option
from ax_tui.ui.cli.scopes import (
    current_folder,
    explain_if_empty,
    listing_everywhere,
    listing_here,
    with_scope,
)
from ax_tui.ui.cli.tables import print_titles
from ax_tui.ui.display import shapes

_DAYS = click.IntRange(0, 100_000)


@click.group("sessions")
def command() -> None:
    """Find sessions by place, date or commit, and read them."""


command.add_command(session_show.command)


@command.command("list")
@click.option("--subagents", is_flag=True, help="Include sub-agents.")
@limit_option
@json_option
@client_option
@listing_everywhere
def list_sessions(subagents: bool, limit: int, as_json: bool, scope: Scope) -> None:
    """List sessions, newest first.

    Example: ax sessions list --limit 10
    """
    found = sessions.sessions_by_id(session_lists.newest_within(scope.within, subagents, limit))
    explain_if_empty(found, scope, "sessions")
    _print(found, as_json)


@command.command("here")
@click.option(
    "--days",
    type=_DAYS,
    default=14,
    show_default=True,
    help="How far back, with no --since; 0 means all.",
)
@limit_option
@json_option
@listing_here
def here(days: int, limit: int, as_json: bool, scope: Scope) -> None:
    """List the recent sessions of this repository, in any of its worktrees.

    Example: ax sessions here --days 30
    """
    everywhere = click.get_current_context().params["everywhere"]
    folder = "" if everywhere or scope.repository is not None else current_folder()
    since = scope.since or (clock.now() - days * clock.DAY if days else 0)
    found = periods.sessions_in(replace(scope, since=since), limit, folder)
    if not found:
        older = periods.sessions_in(scope, 1, folder)
        advice = (
            f"The last was on {times.local_date(older[0].ended_at)}: add --days 0." if older else ""
        )
        what = f"sessions of the last {count(days, 'day')}" if older else "sessions"
        explain_if_empty(found, Scope(path=scope.path or folder, since=scope.since), what, advice)
    _print(found, as_json)


@command.command("around")
@click.argument("date")
@click.option("--days", type=_DAYS, default=3, show_default=True, help="How far on each side.")
@limit_option
@json_option
@with_scope
def around(date: str, days: int, limit: int, as_json: bool, scope: Scope) -> None:
    """List the sessions around a date or a time, the closest first.

    Example: ax sessions around 2026-03-04 --days 1
    """
    found = periods.sessions_around(scope, *times.parse_span(date), days)[: limit or None]
    explain_if_empty(
        found, scope, f"sessions within {count(days, 'day')} of {date}", "Raise --days."
    )
    _print(found, as_json)


@command.command("near")
@click.argument("sha")
@limit_option
@json_option
@with_scope
def near(sha: str, limit: int, as_json: bool, scope: Scope) -> None:
    """List the sessions behind a commit, best first, each with its evidence.

    Example: ax sessions near HEAD~2
    """
    from ax_tui.history.queries import nearby

    commit = nearby.find_commit(sha, scope)
    found = nearby.sessions_near(commit)[: limit or None]
    if as_json:
        shaped = list(map(shapes.near, found))
        output.print_json({"sessions": shaped, "commit": shapes.commit(commit)})
        return
    from ax_tui.ui.display.evidence import near_lines

    output.print_lines(near_lines(commit, found))


def _print(found: list[SessionView], as_json: bool) -> None:
    if as_json:
        output.print_json({"sessions": list(map(shapes.session, found))})
        return
    rows = [
        (
            short,
            times.local(s.started_at),
            s.client,
            clip(s.project, 18),
            s.tool_calls,
            s.failed_calls,
            ("↳ " if s.role else "") + s.title,
        )
        for short, s in zip(
            sessions.short_ids([session.id for session in found]), found, strict=True
        )
    ]
    print_titles(
        ("Id", "Started", "Client", "Project", "Calls", "Failed", "Title"),
        rows,
        spare=("Client", "Calls", "Failed"),
    )
