"""A session's turns in full."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core import markdown
from ax_tui.core.events import Event
from ax_tui.core.text import clip, one_line
from ax_tui.history.queries import transcripts
from ax_tui.history.queries.sessions import SessionView
from ax_tui.history.queries.story import Story
from ax_tui.ui.display.sessions import heading_lines
from ax_tui.ui.display.story import page_note
from ax_tui.ui.display.text import CODE, Paragraph, line, literal, with_code

MAX_OUTPUT_LINES = 30
_MARKS = {"ok": ("✓", "green"), "failed": ("✗", "red"), "pending": ("…", "dim")}


def transcript_lines(story: Story, with_output: bool, is_paged: bool) -> Iterator[Paragraph]:
    session = story.session
    yield from heading_lines(session)
    friction, previous = transcripts.friction_by_turn(session), ""
    width = len(str(session.turns))
    for number, turn in story.turns:
        if turn.kind != "call" or previous != "call":
            yield line()
        previous = turn.kind
        paragraphs = turn_lines(session, turn, friction.get(turn.key), with_output)
        for index, each in enumerate(paragraphs):
            gutter = Text(f"{'' if index else number:>{width}} ", "dim")
            yield Paragraph(each.text, Text.assemble(gutter, each.lead))
    if is_paged:
        yield from page_note(story)


def turn_lines(
    session: SessionView, turn: Event, friction: str | None, is_open: bool
) -> Iterator[Paragraph]:
    """A call that `is_open` shows its whole command, and its output."""
    yield (
        _call(session, turn, bool(friction), is_open)
        if turn.kind == "call"
        else _speech(turn, is_open)
    )
    if friction and turn.kind == "call":
        yield line(friction, "yellow", lead="  ! ")
    if is_open and turn.kind == "call":
        yield from _output(transcripts.output_of(session, turn))


def _speech(turn: Event, is_open: bool) -> Paragraph:
    if turn.kind == "prompt":
        return Paragraph(literal(turn.text, "bold"), Text("❯ ", "bold magenta"))
    if turn.kind == "brief":
        text = turn.text if is_open else clip(turn.text, 1500)
        return Paragraph(literal(text, "italic"), Text("» ", "magenta"))
    if turn.kind == "reply":
        return Paragraph(_as_markdown(turn.text), Text("  "))
    text = "Interrupted by the user." if turn.kind == "interrupt" else clip(turn.text, 600)
    return Paragraph(literal(text, "dim italic"), Text("· ", "dim"))


def _as_markdown(reply: str) -> Text:
    """Headings, bold and blocks of code. All else stays as it was typed."""
    lines = []
    for each in markdown.lines_in(reply):
        if each.kind == "code":
            lines.append(literal(f"  {each.text}", CODE))
        elif each.kind == "heading" and each.text.startswith("#"):
            lines.append(with_code(each.content, "bold underline"))
        elif each.kind != "fence":
            parts = markdown.BOLD.split(each.text)
            lines.append(
                Text.assemble(
                    *(with_code(part, "bold" if n % 2 else "") for n, part in enumerate(parts))
                )
            )
    return Text("\n").join(lines)


def _call(session: SessionView, call: Event, is_friction: bool, is_open: bool) -> Paragraph:
    outcome = "failed" if is_friction and call.outcome == "ok" else call.outcome
    mark, style = _MARKS.get(outcome, ("⊘", "yellow"))
    about = call.text.replace(session.cwd + "/", "") if session.cwd else call.text
    about = about if is_open else one_line(about, 160)
    text = Text.assemble(
        literal(call.name, "dim"), literal(f" {about}", CODE if call.tool == "shell" else "")
    )
    if outcome not in _MARKS:
        text.append(f" ({outcome})", style)
    return Paragraph(text, Text(f"{mark} ", style))


def _output(output: str | None) -> Iterator[Paragraph]:
    if output is None:
        yield line("The output has expired with its transcript.", "dim italic", lead="  │ ")
        return
    lines = output.strip().splitlines() or ["(no output)"]
    if len(lines) > MAX_OUTPUT_LINES:
        lines[MAX_OUTPUT_LINES - 10 : -10] = [f"… {len(lines) - MAX_OUTPUT_LINES} lines …"]
    yield from (Paragraph(literal(clip(each, 1000), "dim"), Text("  │ ", "dim")) for each in lines)
