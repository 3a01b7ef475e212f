"""Save an after-action review, and write its lesson and its fix plan."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.actions import accept
from ax_tui.actions.accept import AcceptPlan
from ax_tui.actions.current_context import Checkout, session_for_a_receipt
from ax_tui.core import receipts
from ax_tui.core.entry_bodies import Review
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Author
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.paths import tilde
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.fixes.proposals.replacements import edits_for
from ax_tui.history.queries.sessions import SessionView
from ax_tui.history.repositories.stage import repository_at
from ax_tui.knowledge.team import lessons_file, saving_reports
from ax_tui.knowledge.team.receipts import ReviewReceipt
from ax_tui.store import database
from ax_tui.store.database import ledger
from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import Edit
from ax_tui.store.edits.pending import Pending
from ax_tui.store.graph import frictions
from ax_tui.store.ledger import experiments


class ReviewPlan(Struct, frozen=True):
    """With a fix plan, `acceptance` makes the edits. Without one, the proposal is left to be triaged."""

    proposal: ProposalView
    edits: list[Edit]
    notes: list[str]
    acceptance: AcceptPlan | None = None


def what_went_wrong(session: SessionView | None) -> list[str]:
    """The dearest first, for a review to start from."""
    found = frictions.of_session(session.number) if session else []
    return list(
        dict.fromkeys(
            friction.quote for friction in sorted(found, key=lambda each: -each.wasted_tokens)
        )
    )


def save_review(
    review: Review,
    checkout: Checkout,
    session: SessionView | None,
    author: Author,
    keep: bool = True,
) -> ReviewPlan:
    """Save a review, and propose its lesson. Only ax's own ledger is written, and not even that without `keep`."""
    _ensure_not_excluded(review, checkout.path)
    draft = saving_reports.draft_with_fixes(review)
    is_a_repeat = any(
        (experiment.draft.fixes, experiment.checkout) == (review.fixes, str(checkout.path))
        for experiment in experiments.running()
    )
    has_fixes = not is_a_repeat and bool(edits_for(draft, checkout.path, Pending()))
    session_id = session.id if session else ""
    with ledger.writing() as transaction:
        proposal = saving_reports.save_review(review, checkout.repository, session_id, author)
        plan = _plan(
            replace(proposal, draft=draft) if has_fixes else proposal,
            checkout,
            has_fixes,
        )
        if not keep:
            transaction.rollback()
    return plan


def review_by_receipt(review: Review, folder: Path, given: str | None) -> tuple[ReviewPlan, str]:
    """For a sandbox: the proposal that the receipt will become, and the fixes that accepting it makes."""
    with database.rehearsing():
        session = session_for_a_receipt(given, folder)
        repository, checkout = repository_at(folder)
        if not (repository and checkout):
            raise AxError(f"{tilde(folder)} is not in a git checkout. Run this in one.")
        _ensure_not_excluded(review, Path(checkout))
        edits = edits_for(saving_reports.draft_with_fixes(review), Path(checkout), Pending())
        proposal = saving_reports.propose_review(review, repository, session, "agent")
    receipt = receipts.issue(ReviewReceipt(review, str(folder), session, proposal.lesson))
    return ReviewPlan(proposal, edits, []), receipt


def _ensure_not_excluded(review: Review, checkout: Path) -> None:
    named = (os.path.expanduser(replacement.path.replace("\0", "")) for replacement in review.fixes)
    for path in (checkout, *(checkout / each for each in named)):
        if saving_reports.is_excluded(path):
            raise AxError(
                f"{tilde(path)} is excluded or forgotten, so a review reads and writes nothing there. "
                f"Nothing was changed; {step('add_lesson')} can keep your words."
            )


def _plan(proposal: ProposalView, checkout: Checkout, has_fixes: bool) -> ReviewPlan:
    if has_fixes and proposal.status == "accepted":
        raise AxError(
            f"This lesson is already in force, by other edits. To replace them, "
            f"first {step('undo_accept', short_id(proposal.sig))}."
        )
    if has_fixes:
        plan = accept.plan_accept(proposal, "guidance", "project", checkout.path)
        return ReviewPlan(proposal, plan.edits, plan.notes, plan)
    pending = Pending()
    lessons_file.record_reviews(
        pending, checkout.path, proposal.lesson, proposal.status == "accepted"
    )
    return ReviewPlan(proposal, pending.edits, [])


def write(plan: ReviewPlan) -> None:
    if plan.acceptance:
        accept.accept(plan.acceptance)
    elif plan.edits:
        journal.apply(plan.edits)
