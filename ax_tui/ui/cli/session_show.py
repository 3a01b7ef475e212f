"""`ax sessions show`."""

import re

import click

from ax_tui.core.errors import UsageError
from ax_tui.history.queries.sessions import find_session
from ax_tui.ui.cli import completion, output
from ax_tui.ui.cli.options import json_option, limit_of, naming_clients, with_store
from ax_tui.ui.display.story_shapes import story_shape

TURNS_AROUND = 2


@click.command("show")
@click.argument("session_id", metavar="ID", shell_complete=completion.sessions)
@click.option("--by-role", is_flag=True, help="Group the steps by their part in the work.")
@click.option("--expand", multiple=True, metavar="ID", help="Add this sub-agent's steps, or `all`.")
@click.option("--turn", metavar="N|N-M", help="These turns in full, with their output.")
@click.option("--full", is_flag=True, help="Every turn of the page in full, not steps.")
@click.option("--output", "with_output", is_flag=True, help="As --full, with each call's output.")
@click.option("--page", type=click.IntRange(1, 10**9), default=1, metavar="N", help="Which page.")
@limit_of(300, "Turns on a page")
@json_option
@with_store
@naming_clients
def command(
    session_id: str,
    by_role: bool,
    expand: tuple[str, ...],
    turn: str | None,
    full: bool,
    with_output: bool,
    page: int,
    limit: int,
    as_json: bool,
) -> None:
    """Show how a session went, in steps. ID may be a prefix, CLIENT:START-TIME or ID#TURN.

    Example: ax sessions show {session} --by-role
    """
    from ax_tui.history.queries.story import story_of

    session_id, _, named_turn = session_id.partition("#")
    only = _turns(turn or named_turn) if turn or named_turn else None
    story = story_of(find_session(session_id), page, limit, expand, only)
    with_output = with_output or only is not None
    if as_json:
        output.print_json(story_shape(story, by_role, full or with_output, with_output))
    elif full or with_output:
        from ax_tui.ui.display.turns import transcript_lines

        output.print_lines(transcript_lines(story, with_output, is_paged=only is None))
    else:
        from ax_tui.ui.display.story import story_lines

        output.print_lines(story_lines(story, by_role))


def _turns(given: str) -> range:
    """A single turn comes with its neighbours, which say what it was for."""
    found = re.fullmatch(r"(\d{1,9})(?:[-–](\d{1,9}))?", given.strip())
    if not found or not 0 < int(found[1]) <= int(found[2] or found[1]):
        raise UsageError(
            f"Cannot read {given!r} as turns. Give a number, or a range such as 40-52."
        )
    if found[2]:
        return range(int(found[1]), int(found[2]) + 1)
    return range(max(1, int(found[1]) - TURNS_AROUND), int(found[1]) + TURNS_AROUND + 1)
