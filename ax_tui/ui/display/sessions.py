"""A session's heading and its retro."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core import times
from ax_tui.core.clients import CLIENTS
from ax_tui.core.findings import Correction, Ending, EndingKind
from ax_tui.core.paths import tilde
from ax_tui.core.text import count, reference
from ax_tui.history.queries.retros import RetroView
from ax_tui.history.queries.sessions import SessionView
from ax_tui.ui.display.costs import spend_words
from ax_tui.ui.display.text import Paragraph, bullets, facts, line, literal, section, with_code

_ENDINGS: dict[EndingKind, tuple[str, str]] = {
    "committed": ("committed", "green"),
    "edited": ("edited", ""),
    "answered": ("answered", ""),
    "planned": ("planned", ""),
    "waiting": ("asked you", "yellow"),
    "red": ("red check", "red"),
    "interrupted": ("interrupted", "yellow"),
    "error": ("API error", "red"),
    "unfinished": ("unfinished", "yellow"),
}
_AUTHORS = {"user": "Written by you.", "agent": "Written by the agent."}


def title_of(session: SessionView) -> str:
    return session.title or "(no prompt)"


def heading_lines(session: SessionView) -> Iterator[Paragraph]:
    yield Paragraph(literal(title_of(session), "bold"))
    yield facts(
        CLIENTS[session.client].title,
        session.role,
        times.local(session.started_at),
        session.project,
        session.branch,
    )
    failed = count(session.failed_calls, "failed call") if session.failed_calls else None
    spend = session.spend
    yield facts(
        count(session.prompts, "prompt"),
        count(session.tool_calls, "call"),
        failed,
        spend_words(spend)
        + (" at API prices" if spend.dollars and not spend.unpriced_tokens else ""),
    )


def whereabouts(session: SessionView) -> Paragraph:
    """Its id and its folder, which go last."""
    return facts(reference(session.id, None), tilde(session.cwd))


def ending_label(ending: Ending | None) -> Text:
    """How a session ended, in a word or two for a list."""
    return Text(*_ENDINGS[ending.kind]) if ending else Text()


def retro_lines(view: RetroView) -> Iterator[Paragraph]:
    title, *particulars = heading_lines(view.session)
    yield title
    if view.ending:
        yield line()
        yield line(view.ending.text, _ENDINGS[view.ending.kind][1])
    told = view.told
    yield from section("Next", (_item("next", each) for each in told.next), "bold yellow")
    yield from section("You corrected", map(_correction, view.corrected), "bold magenta")
    yield from section("Went wrong", (_item("failed", each) for each in told.failed), "bold red")
    yield from section("Worked", (_item("worked", each) for each in told.worked), "bold green")
    yield from section("Tried", bullets(told.tried))
    yield line()
    if view.author in _AUTHORS:
        yield line(_AUTHORS[view.author], "dim")
    yield from particulars
    yield whereabouts(view.session)


def _item(section_name: str, words: str) -> Paragraph:
    paragraph = line(words, lead="• ")
    paragraph.item = section_name, words
    return paragraph


def _correction(correction: Correction) -> Paragraph:
    paragraph = line(f"“{correction.words}”", lead="• ")
    if correction.after:
        paragraph.text.append_text(with_code(f" after {correction.after}", "dim"))
    paragraph.item = "corrected", correction.words
    return paragraph
