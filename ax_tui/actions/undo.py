"""Take back an accept, a reject or a skip, and reopen the proposal."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.actions import decide, replace_experiment
from ax_tui.actions.lesson_edits import Removal, additions, removal_of
from ax_tui.actions.sync_lesson_files import after_removal, before_resuming
from ax_tui.core.errors import AxError
from ax_tui.core.ids import short_id
from ax_tui.core.text import series
from ax_tui.fixes.experiments.artifact import branches_with, corrections_of, files_of
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.history.repositories.stage import notice_renames
from ax_tui.store.diary.writing import revise_learning
from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import Edit
from ax_tui.store.ledger import decisions, experiments
from ax_tui.store.ledger.models import Experiment


class UndoPlan(Struct, frozen=True):
    """`resumes` is the experiment that this proposal ended, and `restorations` bring its files back.

    `rest` are undone with it: a lesson that is given in two forms is retired or reworded in two steps.
    """

    proposal: ProposalView
    removal: Removal
    resumes: Experiment | None
    restorations: list[Edit]
    rest: list["UndoPlan"] = []

    @property
    def edits(self) -> list[Edit]:
        return [*self.removal.edits, *self.restorations, *(e for p in self.rest for e in p.edits)]

    @property
    def notes(self) -> list[str]:
        return [*self.removal.notes, *(note for plan in self.rest for note in plan.notes)]

    @property
    def changes_a_fix(self) -> bool:
        return self.proposal.status == "accepted" or bool(self.edits or self.notes)


def plan_undo(proposal: ProposalView) -> UndoPlan:
    """What the user retired or reworded while it was in force comes back whole."""
    decide.ensure_unchanged(proposal)
    first, *rest = map(_plan, _steps_of_the_change(proposal) or [proposal])
    return replace(first, rest=rest)


def _steps_of_the_change(proposal: ProposalView) -> list[ProposalView]:
    """The follow-ups by which the user last changed the lesson, if this proposal is part of that."""
    accepts = (find_proposal(each.sig) for each in decisions.accepts_of(proposal.lesson))
    steps: dict[str, ProposalView] = {}
    for step in accepts:
        if not step.follow_up or step.follow_up.by_verdict:
            break
        first = next(iter(steps.values()), step)
        if step.only_removes != first.only_removes or not (
            step.only_removes or step.draft.text == first.draft.text
        ):
            break
        if step.status == "accepted":
            steps[step.sig] = step
    is_retired = proposal.status == "rejected" and not proposal.follow_up
    is_a_part = proposal.sig in steps or (
        is_retired and any(s.only_removes for s in steps.values())
    )
    return list(steps.values()) if is_a_part else []


def _plan(proposal: ProposalView) -> UndoPlan:
    journal.recover()
    notice_renames()
    if proposal.status == "open":
        return UndoPlan(proposal, _leftovers_of(proposal.sig), None, [])
    latest = experiments.latest_for(proposal.sig)
    if proposal.status == "accepted" and latest and latest.ended_by:
        raise AxError(f"{short_id(latest.ended_by)} has taken its place. Undo that first.")
    running, ended = experiments.in_force_for(proposal.sig), experiments.ended_by(proposal.sig)
    removal = removal_of(running, keep=corrections_of(ended))
    removal = replace(
        removal, notes=[*removal.notes, *_elsewhere(running, removal), *_guards(running)]
    )
    if ended is None or experiments.in_force_for(ended.sig):
        removal = after_removal(removal, running, by_everyone=False)
        return UndoPlan(proposal, removal, None, [])
    removal = before_resuming(removal, ended)
    return UndoPlan(proposal, removal, ended, _restorations(ended, removal))


def _leftovers_of(sig: str) -> Removal:
    """What an earlier undo could not reach, as it was on another branch."""
    ended = experiments.latest_for(sig)
    if ended and (removal := removal_of(ended, corrections_of(experiments.ended_by(sig)))).edits:
        return after_removal(Removal(removal.edits), ended, by_everyone=False)
    raise AxError(
        " ".join(
            [
                f"{short_id(sig)} is open, so there is no decision to undo.",
                *_elsewhere(ended, Removal()),
            ]
        )
    )


def _elsewhere(experiment: Experiment | None, removal: Removal) -> list[str]:
    """A note on the branches that have what ax wrote, where the checkout as it stands does not."""
    branches = branches_with(experiment) if experiment and not removal.edits else []
    if not (experiment and branches):
        return []
    return [
        f"What ax wrote is not on this branch, but is on {series(branches)}. Once it is here, by a switch "
        f"or a merge, run `ax improve undo {short_id(experiment.sig)}` again to remove it."
    ]


def _guards(experiment: Experiment | None) -> list[str]:
    return [
        f"The guard that backs it up stays. `ax improve undo {short_id(guard.sig)}` removes that."
        for guard in (experiments.guards_of(experiment.id) if experiment else ())
        if guard.closed_at is None
    ]


def _restorations(ended: Experiment, removal: Removal) -> list[Edit]:
    """What the user had edited or deleted by then was not ax's to remove, or to bring back."""
    if not ended.observed.removed_from:
        return []
    checkout = Path(ended.checkout) if ended.checkout else None
    left_alone = {Path(file) for file in files_of(ended) if file not in ended.observed.removed_from}
    return additions(
        ended.lesson, ended.draft, ended.form, checkout, ended.clients, removal, left_alone
    )


def reopen(proposal: ProposalView) -> None:
    """For one that is rejected or skipped."""
    decide.ensure_unchanged(proposal)
    decisions.reopen(proposal.sig)
    decide.settle()


def undo(plan: UndoPlan) -> None:
    """The experiment is closed, and its record kept."""
    _undo(plan)
    for step in plan.rest:  # Planned again, as the one before may have changed a shared file.
        _undo(_plan(step.proposal))
    if plan.resumes and plan.resumes.draft.text != plan.proposal.draft.text:
        revise_learning(plan.resumes.lesson, plan.resumes.draft.text)
    decide.settle()


def _undo(plan: UndoPlan) -> None:
    sig = plan.proposal.sig
    decide.ensure_unchanged(plan.proposal)
    with journal.applying(plan.restorations, first=plan.removal.edits) as entry:
        decide.ensure_unchanged(plan.proposal)  # Again, now that nobody else can write.
        decisions.reopen(sig)
        experiments.close(sig)
        if plan.resumes:
            if plan.restorations:
                journal.carry_corrections(plan.resumes.journal, entry)
            replace_experiment.resume(
                plan.resumes, entry if plan.restorations else plan.resumes.journal
            )
