"""A proposal and an experiment, in full."""

from collections.abc import Iterator

from ax_tui.core import times
from ax_tui.core.findings import Backtest
from ax_tui.core.paths import tilde
from ax_tui.core.text import count
from ax_tui.display.diffs import edit_lines
from ax_tui.display.text import (
    Paragraph,
    bullets,
    compact,
    facts,
    line,
    literal,
    section,
    with_code,
)
from ax_tui.edits.edit import Edit
from ax_tui.experiments.listing import ExperimentView
from ax_tui.proposals.dossier import Dossier
from ax_tui.proposals.queue import ProposalView, Quote

MAX_QUOTES = 5


def proposal_lines(dossier: Dossier, edits: list[Edit], notes: list[str]) -> Iterator[Paragraph]:
    proposal, draft = dossier.proposal, dossier.proposal.draft
    yield line(draft.title, "bold")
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
    yield from section("Lesson", [line(draft.text)])
    conflicts = (
        f"{each.draft.title} ({each.status}, {count(each.sessions, 'session')})"
        for each in dossier.conflicts
    )
    yield from section("Conflicts with", bullets(conflicts), "bold red")
    covered = f"{tilde(proposal.covered_by or '')} already says this, and it is still broken, so ax proposes a guard."
    yield from section(
        "Why", [line(_cost(proposal)), *([line(covered)] if proposal.covered_by else [])]
    )
    yield from section("For you", [line(draft.for_person)] if draft.for_person else [])
    if draft.check:
        yield from section("Backtest", bullets(_backtest(proposal.backtest, bool(draft.symptom))))
    yield from section("A guard would have stopped", map(_quoted, dossier.would_stop))
    quotes = list(map(_quoted, dossier.evidence[:MAX_QUOTES]))
    if proposal.sessions > MAX_QUOTES:
        quotes.append(line(f"…and {count(proposal.sessions - MAX_QUOTES, 'more session')}", "dim"))
    yield from section("Evidence", quotes)
    yield from section("If you accept", edit_lines(edits, notes))


def _quoted(quote: Quote) -> Paragraph:
    source = literal(f"  {times.local_date(quote.at)} {quote.session[:13]}", "dim")
    return Paragraph(with_code(quote.quote).append_text(source), literal("• "))


def _cost(proposal: ProposalView) -> str:
    first, last = times.local_date(proposal.first_at), times.local_date(proposal.last_at)
    when = f"on {first}" if first == last else f"from {first} to {last}"
    seen = f"Seen in {count(proposal.sessions, 'independent session')}, {when}."
    if not proposal.wasted_tokens:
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


def experiment_state(experiment: ExperimentView) -> str:
    if experiment.closed_at is not None:
        return "undone"
    due = [each for each in experiment.checkpoints if each.is_due]
    return f"day {due[-1].day} due" if due else "running"


def experiment_lines(experiment: ExperimentView) -> Iterator[Paragraph]:
    yield line(experiment.draft.title, "bold")
    where = tilde(experiment.checkout) if experiment.checkout else "all projects"
    yield facts(experiment_state(experiment), experiment.form, where, experiment.sig)
    yield from section("Lesson", [line(experiment.draft.text)])
    mistakes = sum(each.mistake for each in experiment.baseline)
    marks = "".join("✗" if each.mistake else "·" for each in experiment.baseline)
    summary = f"The mistake was made in {mistakes} of the last {count(len(marks), 'session')} that met the situation."
    yield from section("Baseline", [line(summary), line(marks, "red")] if marks else [])
    dates = [f"Accepted on {times.local_date(experiment.accepted_at)}"]
    if experiment.closed_at is not None:
        dates.append(f"Undone on {times.local_date(experiment.closed_at)}")
    else:
        dates += [
            f"Day {each.day}: {'due since' if each.is_due else 'on'} {times.local_date(each.at)}"
            for each in experiment.checkpoints
        ]
    yield from section("Checkpoints", bullets(dates))
    yield from section("Written", bullets(map(tilde, experiment.files)))
