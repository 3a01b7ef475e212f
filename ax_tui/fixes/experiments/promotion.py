"""With `gates.promote = "auto"`, start priming each procedure without asking."""

from ax_tui.core import clock, config
from ax_tui.core.verdicts import Observed
from ax_tui.fixes.experiments.baseline import baseline_of
from ax_tui.fixes.proposals.detail import conflicts_of
from ax_tui.fixes.proposals.queue import ProposalView, list_proposals
from ax_tui.lessons.learning.verifier import WITNESSES_TO_PROMOTE
from ax_tui.store.database import ledger
from ax_tui.store.ledger import Decision, Experiment, Journal

REASON = "Promoted without asking, by gates.promote"


def promote_procedures() -> None:
    """No file is written and no guard is set. Undoing one is a decision, so it does not come back."""
    if config.load_or_default().gates.promote != "auto":
        return
    for proposal in filter(_may_go_unasked, list_proposals()):
        scope, now = proposal.repository_ids if proposal.repository else [], clock.now()
        baseline = baseline_of(proposal.lesson, proposal.draft, scope, now, as_skill=False)
        with ledger.writing():
            sql = "UPDATE proposal SET status = 'accepted' WHERE sig = ? AND status = 'open'"
            if not ledger.rows(sql, proposal.sig).rowcount:
                continue
            Decision.create(
                sig=proposal.sig,
                status="accepted",
                reason=REASON,
                witnesses=proposal.sessions,
                at=now,
            )
            Experiment.create(
                sig=proposal.sig,
                lesson=proposal.lesson,
                draft=proposal.draft,
                form="guidance",
                repositories=scope,
                checkout=proposal.repository,
                clients=[],
                journal=Journal.create(finished=True, splices="[]", at=now).id,
                baseline=baseline,
                accepted_at=now,
                observed=Observed(),
            )


def _may_go_unasked(proposal: ProposalView) -> bool:
    """Both the evidence and the words must come from a person or an outcome."""
    if proposal.follow_up or proposal.form == "hook" or proposal.draft.author == "model":
        return False
    trusted, others = ledger.rows(
        """SELECT count(DISTINCT iif(origin IN ('person', 'outcome'), family, NULL)),
                  total(origin NOT IN ('person', 'outcome')) FROM evidence WHERE lesson = ?""",
        proposal.lesson,
    ).fetchone()
    was_decided = ledger.value("SELECT 1 FROM decision WHERE sig = ?", proposal.sig)
    is_in_own_words = not others or proposal.draft.author == "user"
    return (
        trusted >= WITNESSES_TO_PROMOTE
        and is_in_own_words
        and not was_decided
        and not conflicts_of(proposal)
    )
