"""`ax evidence`."""

import click

from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.evidence import trace
from ax_tui.ui.cli import completion, output
from ax_tui.ui.cli.options import json_option, limit_option
from ax_tui.ui.cli.scopes import with_scope
from ax_tui.ui.display import shapes


@click.command("evidence")
@click.argument("given", metavar="ID", shell_complete=completion.traceable)
@limit_option
@json_option
@with_scope
def command(given: str, limit: int, as_json: bool, scope: Scope) -> None:
    """Show the turns behind a proposal's sig, a lesson's id, a commit, a file or a diary entry.

    Example: ax evidence src/cart.py
    """
    found = trace(given, scope)
    turns = found.turns(limit)
    if as_json:
        output.print_json(
            {
                "kind": found.kind,
                "id": found.id,
                "title": found.title,
                "turns": shapes.cited(turns),
                "behind": list(map(shapes.link, found.behind)),
            }
        )
        return
    from ax_tui.ui.display.evidence import trace_lines

    output.print_lines(trace_lines(found, turns))
