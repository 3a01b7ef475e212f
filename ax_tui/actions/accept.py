"""Accept a proposal: preview the exact edits, write them, and open an experiment."""

import secrets
from pathlib import Path

from msgspec import Struct

from ax_tui.actions import decide, replace_experiment
from ax_tui.actions.accept_notes import cautions_about, notes_for
from ax_tui.actions.hint_notes import notes_on_hints
from ax_tui.actions.lesson_edits import Removal, additions, removal_of
from ax_tui.actions.reach_notes import notes_on_reach
from ax_tui.actions.sync_lesson_files import after_removal, before_accepting
from ax_tui.actions.targets import NoCheckout, Target, TargetScope, target_for
from ax_tui.clients.setup.serving import served_clients
from ax_tui.core import clock, paths
from ax_tui.core.errors import AxError, UsageError
from ax_tui.core.findings import Form
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.paths import Client
from ax_tui.core.verdicts import Observed, Opportunity
from ax_tui.fixes.delivery.hook_files import guards_file, hints_file
from ax_tui.fixes.experiments.artifact import corrections_of
from ax_tui.fixes.experiments.baseline import BASELINE_SIZE, baseline_of
from ax_tui.fixes.experiments.reasons import forecast
from ax_tui.fixes.experiments.safety_rules import is_about_safety
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.store.edits import journal
from ax_tui.store.edits.edit import Edit
from ax_tui.store.edits.splices import Splice
from ax_tui.store.ledger import experiments
from ax_tui.store.ledger.models import Experiment


class AcceptPlan(Struct, frozen=True):
    """Everything that accepting would do. `notes` are what the user should know first.

    `removal` takes away the files of the experiment that this one `replaces`, and keeps the books.
    """

    proposal: ProposalView
    form: Form
    target: Target
    clients: list[Client]
    is_trial: bool
    replaces: Experiment | None
    removal: Removal
    additions: list[Edit]
    notes: list[str]

    @property
    def edits(self) -> list[Edit]:
        return self.removal.edits + self.additions

    @property
    def edited(self) -> list[Path]:
        """The user's files that change, without those that ax compiles for its hooks."""
        return list(dict.fromkeys(edit.path for edit in self.edits))


def plan_accept(
    proposal: ProposalView,
    form: Form | None = None,
    scope: TargetScope | None = None,
    folder: Path | None = None,
    trial: bool = False,
) -> AcceptPlan:
    decide.ensure_not_accepted(proposal.sig)
    if proposal.is_withdrawn:
        raise AxError(
            f"The verdict behind {short_id(proposal.sig)} no longer stands. {step('see_experiments')} those that do."
        )
    journal.recover()
    clients, replaces = paths.clients_or_error(), replace_experiment.replaced_by(proposal.follow_up)
    # Only a fix that did harm puts a wrong command back.
    is_a_revert = proposal.follow_up is not None and proposal.follow_up.purpose == "revert"
    removal = removal_of(replaces, keep=[] if is_a_revert else corrections_of(replaces))
    if proposal.only_removes:
        if form or scope or folder or trial:
            raise UsageError(
                "This proposal only removes a fix, so it has no form, scope or trial to choose."
            )
        target = target_for(proposal, None, None)
        removal = after_removal(removal, replaces, by_everyone=True)
        notes = [
            *removal.notes,
            "The experiment ends, and sessions no longer get this lesson from it.",
        ]
        return AcceptPlan(
            proposal, proposal.form, target, clients, False, replaces, removal, [], notes
        )
    form, target = form or proposal.form, target_for(proposal, scope, folder)
    _ensure_possible(proposal, form, trial)
    clients = served_clients(target.checkout)
    edits: list[Edit] = []
    if not trial:
        cleared = before_accepting(removal, proposal, form, target.checkout, [])
        edits = additions(proposal.lesson, proposal.draft, form, target.checkout, clients, cleared)
        # Only now can the record name the lines that are corrected.
        corrections = [each for edit in edits if edit.corrects for each in Splice.all_of(edit)]
        removal = (
            before_accepting(removal, proposal, form, target.checkout, corrections)
            if corrections
            else cleared
        )
    notes = [
        *removal.notes,
        *notes_for(proposal, form, target, edits, trial),
        *notes_on_reach(proposal, form, target, edits, trial),
        *notes_on_hints(proposal, form, target),
        *cautions_about([*removal.edits, *edits], target),
    ]
    if not proposal.draft.is_correction:
        notes.append(
            forecast(proposal.draft, form, _baseline(proposal, form, target, trial), trial)
        )
    return AcceptPlan(proposal, form, target, clients, trial, replaces, removal, edits, notes)


def _ensure_possible(proposal: ProposalView, form: Form, trial: bool) -> None:
    if form == "hook" and proposal.why_no_guard:
        raise AxError(
            f"This cannot be a hook: {proposal.why_no_guard}. {step('choose_form', leads=True)}."
        )
    if form == "hint" and (why := proposal.why_no_hint):
        raise AxError(f"This cannot be a hint: {why}. {step('choose_form', leads=True)}.")
    if proposal.draft.is_correction and (trial or form != "guidance"):
        raise UsageError(
            "This proposal only corrects a document, so it has no form or trial to choose."
        )
    if trial and is_about_safety(proposal.draft):
        raise AxError(
            "This is a safety rule, and a trial would keep it from half of your sessions. Accept it with no trial."
        )
    if trial and (
        proposal.covered_by or (proposal.follow_up and proposal.follow_up.purpose == "guard")
    ):
        raise AxError(
            "Sessions already have these words, so a trial would compare nothing. Accept it with no trial."
        )


def _baseline(proposal: ProposalView, form: Form, target: Target, trial: bool) -> list[Opportunity]:
    given_as = "guidance" if trial and form == "skill" else form
    return baseline_of(proposal.lesson, proposal.draft, target.repositories, clock.now(), given_as)


def preview_accept(proposal: ProposalView, form: Form | None = None) -> AcceptPlan:
    """The default plan or, when the repository is gone, the plan for user scope."""
    try:
        return plan_accept(proposal, form)
    except NoCheckout:
        return plan_accept(proposal, form, "user")


def outlook(proposal: ProposalView) -> tuple[list[Edit], list[str]]:
    """The edits that accepting would make and its notes, or else the reason why it cannot."""
    if proposal.status == "accepted":
        return [], []
    try:
        plan = preview_accept(proposal)
    except AxError as error:
        return [], [str(error)]
    return plan.edits, plan.notes


def accept(plan: AcceptPlan) -> list[Path]:
    """Returns the files written. Nothing is written if one has changed since the plan was made."""
    proposal, target = plan.proposal, plan.target
    decide.ensure_unchanged(proposal)
    baseline = _baseline(proposal, plan.form, target, plan.is_trial)
    with journal.applying(plan.additions, first=plan.removal.edits) as entry:
        decide.ensure_unchanged(proposal)  # Again, now that nobody else can write.
        if plan.replaces:
            replace_experiment.end(plan.replaces, proposal, plan.removal)
        decide.record(proposal, "accepted")
        if not proposal.only_removes:
            experiments.add(
                Experiment(
                    sig=proposal.sig,
                    lesson=proposal.lesson,
                    draft=proposal.draft,
                    form=plan.form,
                    repositories=target.repositories,
                    checkout=target.checkout and str(target.checkout),
                    clients=plan.clients,
                    journal=entry,
                    baseline=_inherited_baseline(plan) or baseline,
                    accepted_at=clock.now(),
                    observed=Observed(),
                    trial_seed=secrets.token_hex(8) if plan.is_trial else None,
                )
            )
    decide.settle()
    compiled = {"hook": [guards_file()], "hint": [hints_file()]}.get(plan.form, [])
    return plan.edited if plan.is_trial or proposal.only_removes else compiled + plan.edited


def _inherited_baseline(plan: AcceptPlan) -> list[Opportunity]:
    """Half of the sessions in a trial had the lesson, so only the other half show life without it."""
    opportunities = plan.replaces.observed.opportunities if plan.replaces else []
    return [opportunity for opportunity in opportunities if opportunity.withheld][-BASELINE_SIZE:]
