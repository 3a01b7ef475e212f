"""`ax insights`."""

import click

from ax_tui.history.queries.scope import Scope
from ax_tui.lessons.insights import VIEWS
from ax_tui.ui.cli import output
from ax_tui.ui.cli.options import json_option
from ax_tui.ui.cli.scopes import explain_if_empty, with_filters
from ax_tui.ui.display import shapes


@click.command("insights")
@click.argument("view", required=False, type=click.Choice(list(VIEWS)))
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="Rows in a view: 15, or 3 of each. 0 means all.",
)
@json_option
@with_filters
def command(view: str | None, limit: int | None, as_json: bool, scope: Scope) -> None:
    """Show what costs most across sessions. With no view named, the top of each.

    Example: ax insights diagnostics --since 30d
    """
    limit = (15 if view else 3) if limit is None else limit
    found = {name: VIEWS[name].findings(scope, limit) for name in ([view] if view else VIEWS)}
    explain_if_empty(any(found.values()), scope, "findings")
    if as_json:
        output.print_json({name: list(map(shapes.finding, rows)) for name, rows in found.items()})
        return
    from ax_tui.ui.display.insights import overview_lines

    found = {name: rows for name, rows in found.items() if view or VIEWS[name].is_shown_unasked}
    output.print_lines(overview_lines(found, scope))
