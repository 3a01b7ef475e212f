"""A proposal in full."""

from collections.abc import Iterator

from rich.text import Text

from ax_tui.core import times
from ax_tui.core.findings import Backtest, Draft
from ax_tui.core.ids import short_id
from ax_tui.core.paths import demo_mark, tilde
from ax_tui.core.text import code, count, series
from ax_tui.fixes.proposals.detail import Detail
from ax_tui.fixes.proposals.exhibits import MAX_READ, exhibits_of
from ax_tui.fixes.proposals.queue import ProposalView, Quote
from ax_tui.store.edits.edit import Edit
from ax_tui.ui.display.costs import toll_words
from ax_tui.ui.display.diffs import edit_lines
from ax_tui.ui.display.text import (
    CODE,
    Paragraph,
    bullets,
    facts,
    line,
    literal,
    section,
    sparkline,
    with_code,
)

MAX_QUOTES = 5
SPARK_WIDTH = 20
_DEEDS = {
    "guidance": "Tells each session",
    "hook": "Stops the call, and says",
    "hint": "Says, when the error comes",
}
PURPOSES = {
    "guard": "The fix is being broken, so back it with a guard",
    "write": "The fix is being broken, so put it where every session reads it",
    "reword": "The fix was broken, so say what its words left unclear",
    "keep": "The trial worked, so make it permanent",
    "revert": "The fix does harm, so revert it",
    "retire": "The fix is not earning its place, so retire it",
}


def proposal_lines(detail: Detail, edits: list[Edit], notes: list[str]) -> Iterator[Paragraph]:
    """What will be written and why come first, and paths and ids last."""
    proposal, draft = detail.proposal, detail.proposal.draft
    yield line(proposal.headline, "bold")
    yield facts(
        None if proposal.status == "open" else proposal.status,
        proposal.project,
        f"{proposal.confidence} confidence",
        _author(draft),
    )
    yield from section(_deed(proposal, edits), _wording(proposal), "bold green")
    if follow_up := proposal.follow_up:
        heading = PURPOSES[follow_up.purpose] if follow_up.by_verdict else "Why this has come up"
        yield from section(heading, [line(follow_up.reason)], "bold yellow")
    if not proposal.only_removes:
        yield from _case_for(detail)
    yield from section("If you accept", edit_lines(edits, notes))
    yield line()
    yield facts(short_id(proposal.sig), tilde(proposal.repository) if proposal.repository else None)


def _author(draft: Draft) -> str | None:
    if draft.author == "model":
        return "scripted, in place of a model" if demo_mark().exists() else "model-drafted"
    return "edited by you" if draft.author == "user" else None


def _deed(proposal: ProposalView, edits: list[Edit]) -> str:
    if proposal.only_removes or proposal.draft.is_correction:
        return "What will go" if proposal.only_removes else "What is stale"
    changed = [edit for edit in edits if edit.before and "\n-" in edit.diff.partition("\n@@")[2]]
    if proposal.form == "guidance" and edits:
        names = series(list(dict.fromkeys(edit.path.name for edit in changed or edits)))
        return f"Corrects {names}" if changed else f"Adds to {names}"
    if proposal.form == "skill":
        return "Improves a skill" if changed else f"Writes the skill /{proposal.draft.name}"
    return _DEEDS[proposal.form]


def _wording(proposal: ProposalView) -> Iterator[Paragraph]:
    yield line(proposal.draft.text)
    if proposal.form == "skill" and not proposal.only_removes:
        for number, step in enumerate(proposal.draft.steps, 1):
            yield Paragraph(with_code(step), Text(f"{number}. ", "dim"))


def _case_for(detail: Detail) -> Iterator[Paragraph]:
    proposal, draft = detail.proposal, detail.proposal.draft
    yield from section("Rejected because", [line(detail.reason)] if detail.reason else [])
    conflicts = (
        f"{other.draft.title} ({other.status}, {count(other.sessions, 'session')})"
        for other in detail.conflicts
    )
    yield from section("Conflicts with", bullets(conflicts), "bold red")
    why = [line(_cost(proposal)), *sparkline_lines(detail.seen_at)]
    if proposal.covered_by:
        file = proposal.covered_by.rpartition("/")[2]
        why.append(
            line(f"{file} already says this, and it is still broken, so ax proposes a guard.")
        )
    if draft.check and proposal.backtest.opportunities:
        why.append(line(_backtest(proposal.backtest, bool(draft.symptom))))
    yield from section("Why", why)
    yield from section("Never seen to work", bullets(map(code, draft.unproven)), "bold yellow")
    yield from section("For you", [line(draft.for_person)] if draft.for_person else [])
    yield from section("Evidence", evidence_lines(detail.evidence, MAX_QUOTES))
    yield from section("A guard would have stopped", map(quoted, detail.would_stop))


def evidence_lines(quotes: list[Quote], limit: int) -> Iterator[Paragraph]:
    """An error is given once, under the first call that met it."""
    last_error, or_more = "", "+" * (len(quotes) > MAX_READ)
    for exhibit in exhibits_of(quotes)[:limit]:
        text = Text.assemble(
            ("✗ ", "red") if exhibit.command else "",
            literal(exhibit.command, CODE) if exhibit.command else with_code(exhibit.words),
            (f"  ×{exhibit.times}{or_more}" if exhibit.times > 1 else "", "yellow"),
        )
        if exhibit.error not in ("", last_error):
            text += literal(f"\n{exhibit.error}", "red")
            last_error = exhibit.error
        if exhibit.remedy:
            text += Text.assemble(("\n✓ ", "green"), with_code(exhibit.remedy))
        yield _dated(exhibit.quote, text)


def sparkline_lines(times_seen: list[float]) -> Iterator[Paragraph]:
    if len(times_seen) < 2:
        return
    start, counts = times_seen[0], [0] * SPARK_WIDTH
    span = times_seen[-1] - start + 1
    for at in times_seen:
        counts[int((at - start) / span * SPARK_WIDTH)] += 1
    first, last = (times.brief_date(at) for at in (start, times_seen[-1]))
    marks = sparkline([*counts, 2], "yellow")[:-1]  # One session alone is no peak.
    yield Paragraph(Text.assemble((f"{first} ", "dim"), marks, (f" {last}", "dim")))


def quoted(quote: Quote) -> Paragraph:
    return _dated(quote, with_code(quote.quote))


def _dated(quote: Quote, text: Text) -> Paragraph:
    paragraph = Paragraph(text, Text(f"{times.brief_date(quote.at)}  ", "dim"))
    paragraph.place = (quote.session, quote.turn) if quote.session else None
    paragraph.cites = True
    return paragraph


def _cost(proposal: ProposalView) -> str:
    if proposal.draft.is_correction or proposal.draft.record:
        source = (
            "The repository has moved on"
            if proposal.draft.is_correction
            else "It came with the repository"
        )
        return f"{source}, as ax saw on {times.local_date(proposal.last_at)}."
    seen = f"Seen in {count(proposal.sessions, 'independent session')}, last on {times.local_date(proposal.last_at)}."
    took = toll_words(proposal.toll)
    return f"{seen} By ax's estimate it took {took}." if took else seen


def _backtest(tested: Backtest, by_outcome: bool) -> str:
    applies = count(tested.opportunities, "session")
    found = f"Backtest: its check flags {tested.mistakes:,} of the {applies} that it applies to"
    if by_outcome and tested.false_alarms:
        found += f", with {count(tested.false_alarms, 'false alarm')}"
    if tested.clean_since:
        return f"{found}. The last {count(tested.clean_since, 'session')} got it right."
    return f"{found}."
