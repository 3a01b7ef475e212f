"""A session's heading, its transcript and its retro."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core import config, times
from ax_tui.core.events import Event
from ax_tui.core.paths import CLIENT_NAMES, tilde
from ax_tui.core.text import clip, count, one_line
from ax_tui.display.text import CODE, Paragraph, bullets, compact, facts, line, literal, section
from ax_tui.history import transcripts
from ax_tui.history.retros import RetroView
from ax_tui.history.sessions import SessionView, children_of

MAX_OUTPUT_LINES = 30
_MARKS = {"ok": ("✓", "green"), "failed": ("✗", "red"), "pending": ("…", "dim")}


def title_of(session: SessionView) -> str:
    return session.title or "(no prompt)"


def heading_lines(session: SessionView) -> Iterator[Paragraph]:
    yield Paragraph(literal(title_of(session), "bold"))
    where = tilde(session.repository or session.cwd)
    yield facts(
        CLIENT_NAMES[session.client],
        session.role,
        times.local(session.started_at),
        where,
        session.branch,
    )
    failed = f"{session.failed_calls:,} failed" if session.failed_calls else None
    tokens = f"{compact(session.tokens.output)} tokens out"
    yield facts(
        count(session.prompts, "prompt"),
        count(session.tool_calls, "call"),
        failed,
        tokens,
        session.id,
    )


def session_lines(session: SessionView, with_output: bool) -> Iterator[Paragraph]:
    yield from heading_lines(session)
    agents = (
        f"{title_of(each)} ({count(each.tool_calls, 'call')}, {each.id[:13]})"
        for each in children_of(session)
    )
    yield from section("Sub-agents", bullets(agents))
    friction = transcripts.friction_by_turn(session)
    previous = ""
    for turn in transcripts.turns_of(session):
        if turn.kind != "call" or previous != "call":
            yield line()
        previous = turn.kind
        if turn.kind != "call":
            yield _speech(turn)
            continue
        yield _call(session, turn, turn.key in friction)
        if turn.key in friction:
            yield line(friction[turn.key], "yellow", lead="  ! ")
        if with_output:
            yield _output(transcripts.output_of(session, turn))


def _speech(turn: Event) -> Paragraph:
    if turn.kind == "prompt":
        return Paragraph(literal(turn.text, "bold"), Text("❯ ", "bold magenta"))
    if turn.kind == "brief":
        return Paragraph(literal(clip(turn.text, 1500), "italic"), Text("» ", "magenta"))
    if turn.kind == "reply":
        return line(turn.text, lead="  ")
    text = "Interrupted by the user." if turn.kind == "interrupt" else clip(turn.text, 600)
    return Paragraph(literal(text, "dim italic"), Text("· ", "dim"))


def _call(session: SessionView, call: Event, is_friction: bool) -> Paragraph:
    outcome = "failed" if is_friction and call.outcome == "ok" else call.outcome
    mark, style = _MARKS.get(outcome, ("⊘", "yellow"))
    about = one_line(call.text.replace(session.cwd + "/", "") if session.cwd else call.text, 240)
    text = literal(call.name, "dim").append_text(
        literal(f" {about}", CODE if call.tool == "shell" else "")
    )
    if outcome not in _MARKS:
        text.append(f" ({outcome})", style)
    return Paragraph(text, Text(f"{mark} ", style))


def _output(output: str | None) -> Paragraph:
    if output is None:
        return line("The output has expired with its transcript.", "dim italic", lead="  │ ")
    lines = output.strip().splitlines() or ["(no output)"]
    if len(lines) > MAX_OUTPUT_LINES:
        lines[MAX_OUTPUT_LINES - 10 : -10] = [f"… {len(lines) - MAX_OUTPUT_LINES} lines …"]
    return Paragraph(literal("\n".join(lines), "dim"), Text("  │ ", "dim"))


def retro_lines(view: RetroView) -> Iterator[Paragraph]:
    retro = view.retro
    yield from heading_lines(view.session)
    yield from section("Tried", bullets(retro.tried))
    yield from section("Worked", bullets(retro.worked), "bold green")
    yield from section("Failed", bullets(retro.failed), "bold red")
    yield from section("Next", bullets(retro.next), "bold yellow")
    yield line()
    yield line(_authorship(view), "dim")


def _authorship(view: RetroView) -> str:
    if view.author != "derived":
        return f"Written by {'you' if view.author == 'user' else 'the agent'}."
    derived = "Derived from the transcript, with no model."
    if config.load_or_default().retros.mode != "derived":
        return derived
    return f"{derived} To have your agent write retros, run `ax install --retro agent`."
