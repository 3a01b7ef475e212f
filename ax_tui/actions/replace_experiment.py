"""End an experiment in favour of the proposal that its verdict led to, and take that back."""

from msgspec.structs import replace

from ax_tui.actions import decide
from ax_tui.actions.delivery import Removal
from ax_tui.core import clock
from ax_tui.core.verdicts import Absence, FollowUp
from ax_tui.fixes.experiments.artifact import files_of
from ax_tui.fixes.experiments.counting import save_observed
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.store.database import ledger
from ax_tui.store.ledger import Experiment, Proposal


def replaced_by(follow_up: FollowUp | None) -> Experiment | None:
    """A guard is added beside the written lesson. Every other follow-up takes its place."""
    if follow_up is None:
        return None
    experiment = Experiment.get_by_id(follow_up.experiment)
    return experiment if follow_up.purpose != "guard" or experiment.trial_seed else None


def end(experiment: Experiment, proposal: ProposalView, removal: Removal) -> None:
    """A retired lesson is offered again if its mistake returns. A reverted one is not."""
    sql = "UPDATE experiment SET closed_at = ?, ended_by = ? WHERE id = ?"
    ledger.rows(sql, clock.now(), proposal.sig, experiment.id)
    removed_from = [
        str(edit.path) for edit in removal.edits if str(edit.path) in files_of(experiment)
    ]
    save_observed(experiment, replace(experiment.observed, removed_from=removed_from))
    follow_up = proposal.follow_up
    still_running = Experiment.select().where(
        Experiment.lesson == proposal.lesson, Experiment.closed_at.is_null()
    )
    if follow_up and follow_up.removes and not still_running.exists():
        original = find_proposal(_original_sig(proposal.lesson))
        decide.reopen(original.sig)
        decide.record(
            original, "rejected" if follow_up.purpose == "revert" else "skipped", follow_up.reason
        )


def resume(experiment: Experiment, journal: int) -> None:
    """Sessions that ran in between never had the fix."""
    absences = [Absence(experiment.closed_at or 0, clock.now()), *experiment.observed.absences]
    save_observed(experiment, replace(experiment.observed, absences=absences, stamp=""))
    sql = "UPDATE experiment SET closed_at = NULL, ended_by = NULL, journal = ? WHERE id = ?"
    ledger.rows(sql, journal, experiment.id)
    original = find_proposal(_original_sig(experiment.lesson))
    if original.status != "accepted":
        decide.record(original, "accepted")


def _original_sig(lesson: str) -> str:
    return Proposal.get(Proposal.lesson == lesson, Proposal.purpose == "fix").sig
