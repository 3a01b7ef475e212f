"""A session's heading and its retro."""

from collections.abc import Iterator

from ax_tui.core import config, times
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import tilde
from ax_tui.core.text import compact, count
from ax_tui.history.queries.retros import RetroView
from ax_tui.history.queries.sessions import SessionView
from ax_tui.ui.display.text import Paragraph, facts, line, literal, section


def title_of(session: SessionView) -> str:
    return session.title or "(no prompt)"


def heading_lines(session: SessionView) -> Iterator[Paragraph]:
    yield Paragraph(literal(title_of(session), "bold"))
    where = tilde(session.cwd)
    yield facts(
        CLIENTS[session.client].title,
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


def retro_lines(view: RetroView) -> Iterator[Paragraph]:
    retro = view.retro
    yield from heading_lines(view.session)
    for name, style in {"tried": "", "worked": "green", "failed": "red", "next": "yellow"}.items():
        items = (_item(name, each) for each in getattr(retro, name))
        yield from section(name.capitalize(), items, f"bold {style}")
    yield line()
    yield line(_authorship(view), "dim")


def _item(section_name: str, words: str) -> Paragraph:
    paragraph = line(words, lead="• ")
    paragraph.item = section_name, words
    return paragraph


def _authorship(view: RetroView) -> str:
    if view.author != "derived":
        return f"Written by {'you' if view.author == 'user' else 'the agent'}."
    derived = "Derived from the transcript, with no model."
    if config.load_or_default().retros.mode != "derived":
        return derived
    return f"{derived} To have your agent write retros, run `ax install --retro agent`."
