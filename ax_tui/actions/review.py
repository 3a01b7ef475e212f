"""Save an after-action review, and write its lesson and its fix plan."""

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.actions import accept, stating
from ax_tui.actions.accept import AcceptPlan
from ax_tui.actions.surroundings import Checkout
from ax_tui.core.accounts import Review, Reviewed
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Writer
from ax_tui.diary.writing import write_once
from ax_tui.edits import journal
from ax_tui.edits.edit import Edit
from ax_tui.edits.pending import Pending
from ax_tui.history.sessions import SessionView
from ax_tui.knowledge import lessons_file
from ax_tui.knowledge.fixes import edits_for
from ax_tui.knowledge.wording import draft_from
from ax_tui.lessons.stated import Source
from ax_tui.proposals.queue import ProposalView
from ax_tui.store import frictions
from ax_tui.store.database import ledger
from ax_tui.store.ledger import running_experiments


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
        dict.fromkeys(each.quote for each in sorted(found, key=lambda each: -each.wasted_tokens))
    )


def save_review(
    review: Review,
    checkout: Checkout,
    session: SessionView | None,
    author: Writer,
    keep: bool = True,
) -> ReviewPlan:
    """Only ax's own ledger is written, and not even that without `keep`."""
    draft = replace(draft_from(review.next), fixes=review.fixes)
    is_a_repeat = any(
        (each.draft.fixes, each.checkout) == (review.fixes, str(checkout.path))
        for each in running_experiments()
    )
    has_fixes = not is_a_repeat and bool(edits_for(draft, checkout.path, Pending()))
    session_id = session.id if session else ""
    source = Source(
        "person" if author == "user" else "agent",
        f"From a review: {review.actual}",
        checkout.repository,
        session_id,
    )
    with ledger.writing() as transaction:
        proposal = stating.propose(draft, source)
        write_once(Reviewed(proposal.lesson, review), author, session_id or None, review.tags)
        plan = _plan(
            replace(proposal, draft=draft) if has_fixes else proposal,
            checkout,
            has_fixes,
        )
        if not keep:
            transaction.rollback()
    return plan


def _plan(proposal: ProposalView, checkout: Checkout, has_fixes: bool) -> ReviewPlan:
    if has_fixes and proposal.status == "accepted":
        raise AxError(
            f"This lesson is already in force, by other edits. To replace them, "
            f"first run `ax improve undo {proposal.sig}`."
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
