"""A commit's sessions, and the turns behind anything else."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.text import Text

from ax_tui.core import times
from ax_tui.core.documents import text_of
from ax_tui.core.next_steps import step
from ax_tui.core.paths import tilde
from ax_tui.core.text import clip, reference, series
from ax_tui.history.queries.nearby import Near, find_commit, sessions_near
from ax_tui.history.queries.recall import Hit
from ax_tui.history.queries.scope import Scope
from ax_tui.knowledge.evidence import Cited, Trace, trace
from ax_tui.store.graph.commits import Commit
from ax_tui.ui.display.sessions import title_of
from ax_tui.ui.display.text import Paragraph, facts, line, literal, section, with_code

_STATES = {
    "gone": "since rewritten or deleted",
    "reported": "known only from a transcript, so its files are those that the session had edited",
}


def near_lines(commit: Commit, found: list[Near]) -> Iterator[Paragraph]:
    yield Paragraph(literal(commit.subject, "bold"), Text(f"{commit.sha[:7]} ", "yellow"))
    yield facts(times.local(commit.authored_at), commit.author, _STATES.get(commit.state))
    if commit.files:
        yield Paragraph(literal(series(commit.files, 8)))
    linked = [nearby for nearby in found if nearby.evidence != "nearby"]
    yield from section(
        "Linked sessions",
        map(_near, linked) if linked else [line("No session is linked to it.", "dim")],
    )
    yield from section(
        "Only nearby in time", (_near(nearby) for nearby in found if nearby not in linked)
    )


def _near(near: Near) -> Paragraph:
    session = near.session
    role = f"sub-agent of {reference(session.parent, None)}" if session.parent else session.client
    about = literal(f"\n{times.local(session.started_at)} · {role} · {near.why}", "dim")
    text = Text.assemble(literal(clip(title_of(session), 90)), about)
    return Paragraph(
        text, literal(f"{reference(session.id, near.turn)}  ", "cyan"), (session.id, near.turn)
    )


def trace_lines(trace: Trace, turns: list[Cited]) -> Iterator[Paragraph]:
    yield line(trace.title, "bold")
    yield facts(trace.kind, trace.id if trace.id != trace.title else None)
    if trace.behind:
        from ax_tui.ui.display.diary import behind_lines

        yield from behind_lines(list(trace.behind))
    yield line()
    yield from cited_lines(turns)
    yield line()
    yield line(f"{step('open_turn', leads=True)}." if turns else "No turn is linked to it.", "dim")


def cited_lines(
    turns: Iterable[Cited], indent: str = "", with_request: bool = True
) -> Iterator[Paragraph]:
    asked = ""
    for citation in turns:
        text = Text.assemble(
            (f"{times.local_date(citation.at)}  ", "dim"), with_code(citation.quote)
        )
        if with_request and citation.asked not in ("", asked):
            asked = citation.asked
            text.append_text(literal(f"\nAsked: {clip(citation.asked, 140)}", "dim"))
        lead = literal(f"{indent}{reference(citation.session, citation.turn)}  ", "cyan")
        yield Paragraph(text, lead, (citation.session, citation.turn) if citation.session else None)


def hit_lines(hit: Hit) -> Iterator[Paragraph]:
    """For a hit that has no turn to jump to."""
    if hit.source == "commit":
        commit = find_commit(hit.id, Scope())
        yield from near_lines(commit, sessions_near(commit))
    elif hit.source == "skill":
        yield facts(tilde(hit.id))
        yield Paragraph(literal(text_of(Path(hit.id))))
    else:
        yield from trace_lines(found := trace(hit.id, Scope()), found.turns(0))
