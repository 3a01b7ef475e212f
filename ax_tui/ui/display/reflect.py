"""Patterns, what a reflection would send, and what came of it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ax_tui.core import times
from ax_tui.core.ids import short_id
from ax_tui.core.text import compact, count, series
from ax_tui.fixes.reflect.patterns import Pattern
from ax_tui.ui.display.costs import toll_words
from ax_tui.ui.display.proposals import MAX_QUOTES, evidence_lines, sparkline_lines
from ax_tui.ui.display.text import Paragraph, bullets, facts, line, section

if TYPE_CHECKING:
    from ax_tui.fixes.reflect.answer import Refusal
    from ax_tui.fixes.reflect.in_force import Inspected
    from ax_tui.fixes.reflect.planning import Plan
    from ax_tui.fixes.reflect.submission import Outcome


def cost_of(pattern: Pattern) -> str:
    """A request wastes no call: what it costs is the asking."""
    if pattern.kind == "request":
        return f"asked {count(len(pattern.rows), 'time')}"
    return toll_words(pattern.toll) or f"seen {count(len(pattern.rows), 'time')}"


def fate_of(pattern: Pattern) -> str:
    if proposal := pattern.proposal:
        return f"Proposal {short_id(proposal.sig)} is {proposal.status}."
    return pattern.why_not or ""


def pattern_lines(pattern: Pattern, how_to_word: str) -> Iterator[Paragraph]:
    evidence = pattern.evidence
    yield line(pattern.headline, "bold")
    last = f"last on {times.local_date(pattern.rows[0].at)}"
    yield facts(
        pattern.kind,
        count(pattern.sessions, "session"),
        cost_of(pattern),
        last,
        short_id(pattern.id),
    )
    yield from sparkline_lines(sorted(quote.at for quote in evidence))
    if proposal := pattern.proposal:
        yield from section(f"Its proposal is {proposal.status}", [line(proposal.draft.text)])
    else:
        yield from section(
            "Why there is no proposal", [line(pattern.why_not or ""), line(how_to_word, "dim")]
        )
    yield from section("Evidence", evidence_lines(evidence, 2 * MAX_QUOTES))


def plan_lines(plan: "Plan") -> Iterator[Paragraph]:
    names = series([reading.subject.name for reading in plan.readings], 6)
    sessions = series([f"{n:,} with {client}" for client, n in plan.sessions.most_common()])
    yield line(f"Reflect on {names}, with {plan.backend.name}", "bold")
    told = [
        f"Sends about {compact(plan.tokens)} tokens to {plan.terms.provider}, in {count(plan.calls, 'call')}.",
        f"Paid by: {plan.terms.payer}.",
        f"It quotes your messages, failed commands and guidance, with secrets masked. Sessions: {sessions}.",
    ]
    if elsewhere := plan.sessions_elsewhere:
        told.append(
            f"For errors of this machine, it may quote {count(len(elsewhere), 'session')} in other projects."
        )
    clients = dict.fromkeys([*plan.sessions, *elsewhere.values()])
    if others := [client for client in clients if plan.terms.client not in (None, client)]:
        told.append(
            f"That includes another agent's sessions ({series(others)}), which this provider has not seen."
        )
    if plan.withheld:
        told.append(
            f"It leaves out sessions with {series(plan.withheld)}. To send them too, add --model."
        )
    if stale := [reading.subject.name for reading in plan.readings if not reading.subject.unread]:
        told.append(f"Nothing is new in {series(stale)} since the last reflection.")
    if plan.left_out:
        told.append(f"Today's cap leaves out {series(plan.left_out)}.")
    yield from bullets(
        [*told, "The model gets no tools. Each lesson is verified, and then needs your yes."]
    )


def outcome_lines(outcome: "Outcome") -> Iterator[Paragraph]:
    if not outcome.proposals:
        yield line("No lesson passed." if outcome.refused else "The model found no lesson.")
    proposed = (
        f"{proposal.draft.title} ({proposal.form}, {count(proposal.sessions, 'session')}, "
        f"{short_id(proposal.sig)})"
        for proposal in outcome.proposals
    )
    yield from section("Proposed", bullets(proposed), "bold green")
    yield from section("Lessons in force", bullets(map(_report, outcome.inspected)))
    yield from refusal_lines(outcome.refused)


def _report(inspected: "Inspected") -> str:
    broken = len({citation.family for citation in inspected.cited})
    found = f"broken in {count(broken, 'session')}" if broken else "no breach was found"
    left_out = f" Left out: {series(inspected.doubts)}." if inspected.doubts else ""
    return f"{inspected.title}: {found}.{left_out}"


def refusal_lines(refused: list["Refusal"]) -> Iterator[Paragraph]:
    yield from section(
        "Refused",
        bullets(f"{refusal.title}: {refusal.reason}" for refusal in refused),
        "bold yellow",
    )
