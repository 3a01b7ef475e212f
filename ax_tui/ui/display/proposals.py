"""A proposal in full."""

from collections.abc import Iterator
from math import ceil

from rich.text import Text

from ax_tui.core import times
from ax_tui.core.findings import Backtest
from ax_tui.core.paths import tilde
from ax_tui.core.text import code, compact, count, reference
from ax_tui.fixes.proposals.detail import Detail
from ax_tui.fixes.proposals.queue import ProposalView, Quote
from ax_tui.store.edits.edit import Edit
from ax_tui.ui.display.diffs import edit_lines
from ax_tui.ui.display.text import Paragraph, bullets, facts, line, literal, section, with_code

MAX_QUOTES = 5
SPARK_WIDTH = 20
_BLOCKS = "▂▃▄▅▆▇█"
PURPOSES = {
    "guard": "The fix was ignored, so back it with a guard",
    "write": "The fix was ignored, so put it where every session reads it",
    "reword": "The fix was broken, so say what its words left unclear",
    "keep": "The trial worked, so make it permanent",
    "revert": "The fix does harm, so revert it",
    "retire": "The fix is not earning its place, so retire it",
}


def proposal_lines(detail: Detail, edits: list[Edit], notes: list[str]) -> Iterator[Paragraph]:
    proposal, draft = detail.proposal, detail.proposal.draft
    yield line(proposal.headline, "bold")
    where = tilde(proposal.repository) if proposal.repository else "all projects"
    author = {"model": "model-drafted", "user": "edited by you"}.get(draft.author)
    yield facts(
        proposal.status,
        proposal.form,
        f"{proposal.confidence} confidence",
        author,
        where,
        proposal.sig,
    )
    if proposal.follow_up:
        yield from section(
            PURPOSES[proposal.follow_up.purpose]
            if proposal.follow_up.by_verdict
            else "Why this has come up",
            [line(proposal.follow_up.reason)],
            "bold yellow",
        )
    if proposal.only_removes:
        yield from section("If you accept", [line(draft.text), *edit_lines(edits, notes)])
        return
    yield from section("Rejected because", [line(detail.reason)] if detail.reason else [])
    yield from section("What is stale" if draft.is_correction else "Lesson", [line(draft.text)])
    conflicts = (
        f"{proposal.draft.title} ({proposal.status}, {count(proposal.sessions, 'session')})"
        for proposal in detail.conflicts
    )
    yield from section("Conflicts with", bullets(conflicts), "bold red")
    covered = f"{tilde(proposal.covered_by or '')} already says this, and it is still broken, so ax proposes a guard."
    yield from section(
        "Why",
        [
            line(_cost(proposal)),
            *sparkline_lines(detail.seen_at),
            *([line(covered)] if proposal.covered_by else []),
        ],
    )
    yield from section("Never seen to work", bullets(map(code, draft.unproven)), "bold yellow")
    yield from section("For you", [line(draft.for_person)] if draft.for_person else [])
    if draft.check:
        yield from section("Backtest", bullets(_backtest(proposal.backtest, bool(draft.symptom))))
    yield from section("A guard would have stopped", map(quoted, detail.would_stop))
    quotes = list(map(quoted, detail.evidence[:MAX_QUOTES]))
    if proposal.sessions > MAX_QUOTES:
        quotes.append(line(f"…and {count(proposal.sessions - MAX_QUOTES, 'more session')}", "dim"))
    yield from section("Evidence", quotes)
    yield from section("If you accept", edit_lines(edits, notes))


def sparkline_lines(times_seen: list[float]) -> Iterator[Paragraph]:
    if len(times_seen) < 2:
        return
    start, counts = times_seen[0], [0] * SPARK_WIDTH
    span = times_seen[-1] - start + 1
    for at in times_seen:
        counts[int((at - start) / span * SPARK_WIDTH)] += 1
    levels = (ceil(each / max(*counts, 2) * len(_BLOCKS)) for each in counts)
    marks = ((_BLOCKS[level - 1], "yellow") if level else ("·", "dim") for level in levels)
    yield Paragraph(
        Text.assemble(
            (f"{times.brief_date(start)} ", "dim"),
            *marks,
            (f" {times.brief_date(times_seen[-1])}", "dim"),
        )
    )


def quoted(quote: Quote) -> Paragraph:
    if not quote.session:
        return line(quote.quote, lead=f"{times.brief_date(quote.at)}  ")
    place = quote.session, quote.turn
    text = Text.assemble(with_code(quote.quote), literal(f" {reference(*place)}", "dim"))
    return Paragraph(text, Text(f"{times.brief_date(quote.at)}  ", "dim"), place)


def _cost(proposal: ProposalView) -> str:
    if proposal.draft.is_correction or proposal.draft.record:
        source = (
            "The repository has moved on"
            if proposal.draft.is_correction
            else "It came with the repository"
        )
        return f"{source}, as ax saw on {times.local_date(proposal.last_at)}."
    seen = f"Seen in {count(proposal.sessions, 'independent session')}, last on {times.local_date(proposal.last_at)}."
    if not (proposal.wasted_tokens and proposal.wasted_calls):
        return seen
    calls = count(proposal.wasted_calls, "call")
    return f"{seen} It cost {calls} and about {compact(proposal.wasted_tokens)} tokens."


def _backtest(tested: Backtest, by_outcome: bool) -> list[str]:
    alarms = f", with {count(tested.false_alarms, 'false alarm')}" if by_outcome else ""
    found = [
        f"The situation came up in {count(tested.opportunities, 'session')}, "
        f"and the mistake was made in {tested.mistakes:,}.",
        f"The check matches {count(tested.matched_calls, 'call')}{alarms}.",
    ]
    if tested.clean_since:
        found.append(
            f"Since the last mistake, {count(tested.clean_since, 'session')} got it right."
        )
    return found
