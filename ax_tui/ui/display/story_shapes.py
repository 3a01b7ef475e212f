"""The JSON of one session's story."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ax_tui.core.text import clip
from ax_tui.ui.display import shapes
from ax_tui.ui.display.shapes import Json

if TYPE_CHECKING:
    from ax_tui.history.queries.steps import Step
    from ax_tui.history.queries.story import Story

SHORT_TURN = 200


def story_shape(story: Story, by_role: bool, is_full: bool, with_output: bool) -> Json:
    from ax_tui.history.queries import retros, transcripts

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
                shapes.session(session) | expanded.get(session.id, {}) for session in story.children
            ],
            "retro": shapes.retro(retros.retro_of(session)),
            "resume": session.resume_command,
        }
    )


def _outline(story: Story, by_role: bool) -> Json:
    commits = [
        {
            "sha": made.sha,
            "subject": made.subject,
            "state": made.state,
            "evidence": made.evidence,
            "turn": made.turn,
        }
        for made in story.commits
    ]
    grouped = {role: [step.turn for step in steps] for role, steps in story.by_role.items()}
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
