"""`ax sessions show`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import click

from ax_tui.cli import output, shapes
from ax_tui.cli.options import json_option, limit_of, with_store
from ax_tui.core.errors import UsageError
from ax_tui.core.text import clip
from ax_tui.history.sessions import find_session

if TYPE_CHECKING:
    from ax_tui.cli.shapes import Json
    from ax_tui.history.steps import Step
    from ax_tui.history.story import Story

SHORT_TURN = 200
TURNS_AROUND = 2


@click.command("show")
@click.argument("session_id", metavar="ID")
@click.option("--by-role", is_flag=True, help="Group the steps by their part in the work.")
@click.option("--expand", multiple=True, metavar="ID", help="Add this sub-agent's steps, or `all`.")
@click.option("--turn", metavar="N|N-M", help="These turns in full, with their output.")
@click.option("--full", is_flag=True, help="Every turn of the page in full, not steps.")
@click.option("--output", "with_output", is_flag=True, help="As --full, with each call's output.")
@click.option("--page", type=click.IntRange(1, 10**9), default=1, metavar="N", help="Which page.")
@limit_of(300, "Turns on a page")
@json_option
@with_store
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

    Example: ax sessions show codex:2026-06-14T19-22-10 --by-role
    """
    from ax_tui.history.story import story_of

    session_id, _, named_turn = session_id.partition("#")
    only = _turns(turn or named_turn) if turn or named_turn else None
    story = story_of(find_session(session_id), page, limit, expand, only)
    with_output = with_output or only is not None
    if as_json:
        output.print_json(_shape(story, by_role, full or with_output, with_output))
    elif full or with_output:
        from ax_tui.display.turns import transcript_lines

        output.print_lines(transcript_lines(story, with_output, is_paged=only is None))
    else:
        from ax_tui.display.story import story_lines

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


def _shape(story: Story, by_role: bool, is_full: bool, with_output: bool) -> Json:
    from ax_tui.history import retros, transcripts

    session, turns = story.session, []
    for number, event in story.turns:
        shape = shapes.turn(number, event)
        if not is_full:
            shape["text"] = clip(
                event.text, SHORT_TURN if event.kind == "prompt" else SHORT_TURN // 4
            )
        if with_output and event.kind == "call":
            shape["output"] = transcripts.output_of(session, event)
        turns.append(shape)
    expanded = {each.session.id: _outline(each, by_role) for each in story.expanded}
    return (
        shapes.session(session)
        | _outline(story, by_role)
        | {
            "turns": turns,
            "children": [
                shapes.session(each) | expanded.get(each.id, {}) for each in story.children
            ],
            "retro": shapes.retro(retros.retro_of(session)),
            "resume": session.resume_command,
        }
    )


def _outline(story: Story, by_role: bool) -> Json:
    commits = [
        {
            "sha": e.sha,
            "subject": e.subject,
            "state": e.state,
            "evidence": e.evidence,
            "turn": e.turn,
        }
        for e in story.commits
    ]
    grouped = {role: [each.turn for each in steps] for role, steps in story.by_role.items()}
    return {
        "page": story.page,
        "pages": story.pages,
        "steps": list(map(_step, story.steps)),
        "skills": list(story.skills),
        "files": story.files,
        "commits": commits,
    } | ({"by_role": grouped, "skill_roles": story.skills} if by_role else {})


def _step(step: Step) -> Json:
    shape: Json = {
        "turn": step.turn,
        "last_turn": step.last_turn,
        "kind": step.kind,
        "role": step.role,
    }
    return shape | {"text": step.text} | ({"agent": step.agent} if step.agent else {})
