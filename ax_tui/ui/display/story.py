"""A session in short: what it made, and its steps."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core.text import clip, count, reference, series
from ax_tui.history.queries.steps import Step
from ax_tui.history.queries.story import Made, Story
from ax_tui.ui.display.sessions import heading_lines, title_of, whereabouts
from ax_tui.ui.display.text import Paragraph, line, literal, section, with_code, with_marks

MAX_FILES = 15
MAX_LISTED = 20
_STYLES = {
    "prompt": "bold magenta",
    "steer": "bold yellow",
    "brief": "magenta",
    "edit": "green",
    "check": "cyan",
    "commit": "bold green",
    "skill": "blue",
    "agent": "blue",
}


def story_lines(
    story: Story, by_role: bool = False, in_the_app: bool = False
) -> Iterator[Paragraph]:
    yield from heading_lines(story.session)
    if story.page == 1:
        yield from _made(story)
    yield from _steps(story, by_role)
    if not in_the_app:
        yield from page_note(story)
    elif story.pages > 1:
        rest = f"{count(story.session.turns - len(story.turns), 'more turn')} in the transcript"
        yield Paragraph(Text(rest, "dim"), Text("… "), (story.session.id, len(story.turns) + 1))
    for child in story.expanded:
        yield line()
        yield line(f"Sub-agent {child.session.id}: {title_of(child.session)}", "bold blue")
        yield from _steps(child, by_role)
        yield from page_note(child)
    yield line()
    yield whereabouts(story.session)


def page_note(story: Story) -> Iterator[Paragraph]:
    if story.pages > 1:
        following = f"ax sessions show {reference(story.session.id, None)} --page {story.page + 1}"
        yield line()
        yield line(
            f"Page {story.page} of {story.pages}."
            + (f" Next: {following}" if story.page < story.pages else ""),
            "dim",
        )


def _made(story: Story) -> Iterator[Paragraph]:
    session = story.session
    yield from section("Commits", (_commit(made, session.id) for made in story.commits))
    skills = [f"{name} ({role})" for name, role in story.skills.items()]
    yield from section("Skills", [Paragraph(literal(", ".join(skills)))] if skills else [])
    agents = [
        Paragraph(
            literal(f"{clip(title_of(session), 80)} ({count(session.tool_calls, 'call')})"),
            literal(f"{reference(session.id, None)} ", "dim"),
            (session.id, None),
        )
        for session in story.children[:MAX_LISTED]
    ]
    more = len(story.children) - MAX_LISTED
    yield from section(
        "Sub-agents", agents + ([line(f"and {more} more", "dim")] if more > 0 else [])
    )
    yield from section(
        "Files", [Paragraph(literal(series(story.files, MAX_FILES)))] if story.files else []
    )


def _commit(made: Made, session: str) -> Paragraph:
    notes = [f"by {made.evidence}", f"turn {made.turn}" if made.turn else ""]
    notes += ["since rewritten"] if made.state == "gone" else []
    text = Text.assemble(literal(made.subject), (f" ({', '.join(filter(None, notes))})", "dim"))
    return Paragraph(text, Text(f"{(made.sha or 'no SHA')[:7]:7} ", "yellow"), (session, made.turn))


def _steps(story: Story, by_role: bool) -> Iterator[Paragraph]:
    groups = (
        {role.capitalize(): steps for role, steps in story.by_role.items()}
        if by_role
        else {"Steps": story.steps}
    )
    width = len(str(story.turns[-1][0])) if story.turns else 1
    for heading, steps in groups.items():
        yield from section(heading, (_step(step, story.session.id, width) for step in steps))
    if any(any(step.items.values()) for step in story.steps):
        yield line("✗ printed an error or was refused, even if its call did not fail", "dim")


def _step(step: Step, session: str, width: int) -> Paragraph:
    style = _STYLES.get(step.kind, "dim")
    lead = Text.assemble((f"{step.turn:>{width}} ", "dim"), (f"{step.kind:6} ", style))
    styled = with_marks if step.kind in ("prompt", "steer", "brief", "reply") else with_code
    text = styled(
        step.text,
        "dim" if step.kind == "look" else "bold" if step.kind in ("prompt", "steer") else "",
    )
    text.highlight_words(["✗"], "red")
    if step.agent:
        text.append_text(literal(f" ({reference(step.agent, None)})", "dim"))
    return Paragraph(text, lead, (session, step.turn))
