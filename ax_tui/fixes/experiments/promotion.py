"""With `gates.promote = "auto"`, start priming each procedure without asking."""

from ax_tui.core import clock, config
from ax_tui.core.verdicts import Observed
from ax_tui.fixes.experiments.baseline import baseline_of
from ax_tui.fixes.proposals.detail import conflicts_of
from ax_tui.fixes.proposals.queue import ProposalView, list_proposals
from ax_tui.lessons.learning.verifier import WITNESSES_TO_PROMOTE
from ax_tui.store.database import ledger
from ax_tui.store.edits import journal
from ax_tui.store.ledger import decisions, evidence, experiments, proposals
from ax_tui.store.ledger.models import Experiment

REASON = "Promoted without asking, by gates.promote"


def promote_procedures() -> None:
    """No file is written and no guard is set. Undoing one is a decision, so it does not come back."""
    if config.load_or_default().gates.promote != "auto":
        return
    for proposal in filter(_may_go_unasked, list_proposals()):
        scope, now = proposal.repository_ids if proposal.repository else [], clock.now()
        baseline = baseline_of(proposal.lesson, proposal.draft, scope, now, form="guidance")
        with ledger.writing():
            if proposal.sig not in {each.sig for each in proposals.unmerged("open")}:
                continue
            decisions.add(proposal.sig, "accepted", REASON, proposal.sessions, now)
            experiments.add(
                Experiment(
                    sig=proposal.sig,
                    lesson=proposal.lesson,
                    draft=proposal.draft,
                    form="guidance",
                    repositories=scope,
                    checkout=proposal.repository,
                    clients=[],
                    journal=journal.add_empty(),
                    baseline=baseline,
                    accepted_at=now,
                    observed=Observed(),
                )
            )


def _may_go_unasked(proposal: ProposalView) -> bool:
    """Both the evidence and the words must come from a person or an outcome."""
    if proposal.follow_up or proposal.form == "hook" or proposal.draft.author == "model":
        return False
    quotes = evidence.of_lesson(proposal.lesson)
    trusted = {quote.family for quote in quotes if quote.origin in ("person", "outcome")}
    others = any(quote.origin not in ("person", "outcome") for quote in quotes)
    is_in_own_words = not others or proposal.draft.author == "user"
    return (
        len(trusted) >= WITNESSES_TO_PROMOTE
        and is_in_own_words
        and not decisions.was_ever_made(proposal.sig)
        and not conflicts_of(proposal)
    )
