"""The options that say which part of the history a command is about."""

import functools
import math
import os
from typing import Any

import click
from msgspec.structs import replace

from ax_tui.core import times
from ax_tui.core.errors import AxError, UsageError
from ax_tui.history.queries.scope import Scope, scope_at, scope_named
from ax_tui.history.queries.sessions import why_no_sessions
from ax_tui.store.graph import sessions
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import Function, client_option, with_store

repo_option = click.option("--repo", metavar="DIR|NAME", help="This repository, not the one here.")
_only_repo_option = click.option("--repo", metavar="DIR|NAME", help="Only this repository.")
since_option = click.option("--since", metavar="7d|DATE", help="From this time.")
_until_option = click.option("--until", metavar="7d|DATE", help="Up to this time.")


def with_scope(function: Function, starts_here: bool = True) -> Function:
    """Adds `--repo` and `--all`, opens the store, and passes a `scope`."""
    every = "Every repository." if starts_here else "Every repository, which is the default."

    @(repo_option if starts_here else _only_repo_option)
    @click.option("--all", "everywhere", is_flag=True, help=every)
    @with_store
    @functools.wraps(function)
    def run(repo: str | None, everywhere: bool, **others: Any) -> None:
        refuse_both(repo, everywhere)
        since, until = others.pop("since", None), others.pop("until", None)
        scope = replace(
            scope_for(repo) if repo or (starts_here and not everywhere) else Scope(),
            client=others.pop("client", None) or "",
            since=times.parse_span(since)[0] if since else 0,
            until=times.parse_span(until)[1] if until else float("inf"),
        )
        function(scope=scope, **others)

    return run


def listing_here(function: Function) -> Function:
    """The filters that every list takes, for one that starts with the repository here."""
    return since_option(with_scope(function))


def listing_everywhere(function: Function) -> Function:
    """The same filters, for a list that starts with every repository."""
    return since_option(with_scope(function, starts_here=False))


def with_filters(function: Function) -> Function:
    """As `with_scope`, with a client and dates too."""
    return client_option(since_option(_until_option(with_scope(function))))


def refuse_both(repo: str | None, everywhere: bool) -> None:
    if repo and everywhere:
        raise UsageError(
            "--repo names one repository, so it cannot go with --all. Drop one of them."
        )


def scope_for(repo: str | None) -> Scope:
    return scope_named(repo) if repo else scope_at(current_folder())


def current_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise AxError("The current folder no longer exists. Change to another.") from None


def nothing_in(scope: Scope, what: str, advice: str = "") -> str:
    """What to say of an empty answer."""
    if not sessions.has_any():
        return why_no_sessions(
            "ax has read no sessions yet. Run `ax ingest`, and `ax doctor` if that finds none."
        )
    wider = " Add --all to look in every project." if scope.repository is not None else ""
    when = f" since {times.local_date(scope.since)}" if scope.since > 0 else ""
    when += f" up to {times.local_date(scope.until)}" if math.isfinite(scope.until) else ""
    return f"No {what} in {scope.label}{when}. {advice}".strip() + wider


def nothing_listed(scope: Scope, what: str, otherwise: str) -> str:
    """For an empty list: its filters are to blame, if it has any."""
    return otherwise if scope == Scope() else nothing_in(scope, what)


def explain_if_empty(found: object, scope: Scope, what: str, advice: str = "") -> None:
    if not found:
        output.warn(nothing_in(scope, what, advice))
