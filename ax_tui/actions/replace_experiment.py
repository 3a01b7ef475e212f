"""End an experiment in favour of the proposal that its verdict led to, and take that back."""

from msgspec.structs import replace

from ax_tui.actions import decide
from ax_tui.actions.lesson_edits import Removal
from ax_tui.core import clock
from ax_tui.core.verdicts import Absence, FollowUp
from ax_tui.fixes.experiments.artifact import files_of
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.store.ledger import decisions, experiments, proposals
from ax_tui.store.ledger.models import Experiment


def replaced_by(follow_up: FollowUp | None) -> Experiment | None:
    """A guard is added beside the written lesson. Every other follow-up takes its place."""
    if follow_up is None:
        return None
    experiment = experiments.get(follow_up.experiment)
    return experiment if follow_up.purpose != "guard" or experiment.trial_seed else None


def end(experiment: Experiment, proposal: ProposalView, removal: Removal) -> None:
    """A retired lesson is offered again if its mistake returns. A reverted one is not."""
    experiments.end(experiment.id, replaced_by=proposal.sig)
    removed_from = [
        str(edit.path) for edit in removal.edits if str(edit.path) in files_of(experiment)
    ]
    experiments.set_observed(experiment.id, replace(experiment.observed, removed_from=removed_from))
    follow_up = proposal.follow_up
    if follow_up and follow_up.removes and not experiments.in_force_for_lesson(proposal.lesson):
        original = find_proposal(_original_sig(proposal.lesson))
        decisions.reopen(original.sig)
        decide.record(
            original, "rejected" if follow_up.purpose == "revert" else "skipped", follow_up.reason
        )


def resume(experiment: Experiment, journal: int) -> None:
    """Sessions that ran in between never had the fix."""
    absences = [Absence(experiment.closed_at or 0, clock.now()), *experiment.observed.absences]
    experiments.set_observed(
        experiment.id, replace(experiment.observed, absences=absences, stamp="")
    )
    experiments.resume(experiment.id, journal)
    original = find_proposal(_original_sig(experiment.lesson))
    if original.status != "accepted":
        decide.record(original, "accepted")


def _original_sig(lesson: str) -> str:
    return proposals.fixes()[lesson].sig
