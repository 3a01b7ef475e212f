"""Everything that a person needs in order to judge one proposal."""

from msgspec import Struct

from ax_tui.core.text import one_line
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.fixes.proposals.queue import (
    ProposalView,
    Quote,
    evidence_for,
    list_proposals,
)
from ax_tui.lessons.learning import merging
from ax_tui.store.graph import check_matches
from ax_tui.store.ledger import decisions

MAX_STOPPED = 8


class Detail(Struct, frozen=True):
    """`would_stop` is for a rule that was stated, whose matches no outcome can prove right or wrong."""

    proposal: ProposalView
    evidence: list[Quote]
    conflicts: list[ProposalView]
    would_stop: list[Quote]
    reason: str

    @property
    def seen_at(self) -> list[float]:
        """When each quoted session first showed it."""
        return sorted({quote.session: quote.at for quote in reversed(self.evidence)}.values())


def detail_of(proposal: ProposalView) -> Detail:
    return Detail(
        proposal,
        evidence_for(proposal.lesson),
        conflicts_of(proposal),
        _would_stop(proposal),
        decisions.rejection_reason(proposal.sig),
    )


def conflicts_of(proposal: ProposalView) -> list[ProposalView]:
    known = merging.known_lessons()
    opposed = {
        known_lesson.id
        for known_lesson in known.values()
        if merging.are_opposed(known[proposal.lesson], known_lesson)
    }
    return (
        [
            proposal
            for proposal in list_proposals(None)
            if proposal.lesson in opposed and proposal.status != "rejected"
        ]
        if opposed
        else []
    )


def _would_stop(proposal: ProposalView) -> list[Quote]:
    scoped = ScopedCheck.of(proposal.draft, proposal.repository_ids if proposal.repository else ())
    if scoped is None or proposal.draft.symptom or proposal.why_no_guard:
        return []
    rows = check_matches.latest_mistakes(scoped.key, MAX_STOPPED)
    return [Quote(session, at, one_line(text, 100), key) for session, at, text, key in rows]
