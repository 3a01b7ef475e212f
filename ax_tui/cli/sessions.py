"""`ax sessions`."""

import click

from ax_tui.cli import output, shapes
from ax_tui.cli.options import json_option, limit_option, with_store
from ax_tui.core import times
from ax_tui.core.text import clip
from ax_tui.history import sessions

NO_SESSIONS = "No sessions yet. Run `ax ingest` to read your transcripts."


@click.group("sessions")
def command() -> None:
    """List sessions and read their transcripts."""


@command.command("list")
@click.option("--subagents", is_flag=True, help="Include sub-agents.")
@limit_option
@json_option
@with_store
def list_sessions(subagents: bool, limit: int, as_json: bool) -> None:
    """List sessions, newest first.

    Example: ax sessions list --limit 10
    """
    found = sessions.sessions_by_id(sessions.session_ids(subagents, limit=limit))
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
            clip(("↳ " if s.role else "") + s.title, 70),
        )
        for short, s in zip(output.short_ids([each.id for each in found]), found, strict=True)
    ]
    output.print_table(
        ("Id", "Started", "Client", "Project", "Calls", "Failed", "Title"), rows, NO_SESSIONS
    )


@command.command("show")
@click.argument("session_id", metavar="ID")
@click.option("--output", "with_output", is_flag=True, help="Include each call's output.")
@json_option
@with_store
def show(session_id: str, with_output: bool, as_json: bool) -> None:
    """Show one session's transcript. ID may be a prefix, or CLIENT:START-TIME.

    Example: ax sessions show codex:2026-06-14T19-22-10
    """
    from ax_tui.history import retros, transcripts

    session = sessions.find_session(session_id)
    if not as_json:
        from ax_tui.display.sessions import session_lines

        output.print_lines(session_lines(session, with_output))
        return
    turns = transcripts.turns_of(session)
    shaped = [shapes.turn(number, each) for number, each in enumerate(turns, 1)]
    for shape, turn in zip(shaped, turns, strict=True):
        if with_output and turn.kind == "call":
            shape["output"] = transcripts.output_of(session, turn)
    output.print_json(
        shapes.session(session)
        | {
            "turns": shaped,
            "children": list(map(shapes.session, sessions.children_of(session))),
            "skills": transcripts.skills_used(turns),
            "files": transcripts.files_edited(turns),
            "retro": shapes.retro(retros.retro_of(session)),
        }
    )
