"""Accept a proposal: preview the exact edits, write them, and open an experiment."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ax_tui.actions import decide
from ax_tui.actions.scopes import NoCheckout, Scope, Target, target_for
from ax_tui.agents import hooks, placement
from ax_tui.agents.compiling import compile_rules, guards_file
from ax_tui.core import paths
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Form
from ax_tui.core.paths import Client
from ax_tui.edits import journal
from ax_tui.edits.edit import Edit, append_entry, write_file
from ax_tui.experiments.baseline import freeze_baseline
from ax_tui.proposals import artifacts
from ax_tui.proposals.queue import ProposalView
from ax_tui.proposals.tracking import Tracked
from ax_tui.rules import clock
from ax_tui.store.ledger import Experiment


@dataclass(frozen=True, slots=True)
class AcceptPlan:
    """Everything that accepting would do. `notes` are what the user should know first."""

    proposal: ProposalView
    form: Form
    target: Target
    clients: list[Client]
    edits: list[Edit]
    notes: list[str]


def plan_accept(
    proposal: ProposalView,
    form: Form | None = None,
    scope: Scope | None = None,
    folder: Path | None = None,
) -> AcceptPlan:
    decide.ensure_not_accepted(proposal.sig)
    journal.recover()
    clients = paths.clients_or_error()
    form, target = form or proposal.form, target_for(proposal, scope, folder)
    if form == "hook":
        if proposal.why_no_guard:
            raise AxError(
                f"This cannot be a hook: {proposal.why_no_guard}. Use --form guidance or skill."
            )
        return AcceptPlan(proposal, form, target, clients, [], _guard_notes(proposal, target))
    make_edits = _skill_edits if form == "skill" else _guidance_edits
    edits = make_edits(proposal, target.checkout, clients)
    return AcceptPlan(proposal, form, target, clients, edits, _notes(proposal, target, edits))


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
    proposal, target, now = plan.proposal, plan.target, clock.now()
    tracked = Tracked.of(proposal.draft, target.repositories)
    baseline = freeze_baseline(tracked, now) if tracked else []
    with journal.applying(plan.edits) as entry:
        decide.record(proposal, "accepted")
        Experiment.create(
            sig=proposal.sig,
            lesson=proposal.lesson,
            draft=proposal.draft,
            form=plan.form,
            repositories=target.repositories,
            checkout=target.checkout and str(target.checkout),
            clients=plan.clients,
            journal=entry,
            baseline=baseline,
            accepted_at=now,
        )
    compile_rules()
    return [guards_file()] if plan.form == "hook" else [edit.path for edit in plan.edits]


def _skill_edits(
    proposal: ProposalView, checkout: Path | None, clients: list[Client]
) -> list[Edit]:
    folders, wanted = placement.skill_folders(checkout, clients), proposal.draft.name
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    name = next(each for each in names if not any((folder / each).exists() for folder in folders))
    text = artifacts.skill_file(proposal.draft, name)
    return [write_file(folder / name / "SKILL.md", text) for folder in folders]


def _guidance_edits(
    proposal: ProposalView, checkout: Path | None, clients: list[Client]
) -> list[Edit]:
    entry = artifacts.guidance_entry(proposal.draft, proposal.lesson)
    edits = [append_entry(file, entry) for file in placement.guidance_files(checkout, clients)]
    for edit in edits:
        if artifacts.guidance_mark(proposal.lesson).encode() in (edit.before or b""):
            raise AxError(
                f"{paths.tilde(edit.path)} already has an entry for this lesson. Delete that line first."
            )
    return edits


def _guard_notes(proposal: ProposalView, target: Target) -> list[str]:
    where = (
        f"in {paths.tilde(target.checkout)} and its worktrees"
        if target.checkout
        else "in EVERY project"
    )
    reason = artifacts.guard_reason(proposal.draft, proposal.lesson)
    notes = [
        f"No file of yours changes. A guard will stop the mistaken call {where}, and tell the agent: {reason}"
    ]
    return (
        notes if hooks.are_installed() else [*notes, "It does nothing until you run `ax install`."]
    )


def _notes(proposal: ProposalView, target: Target, edits: list[Edit]) -> list[str]:
    if target.checkout is None and proposal.repository:
        gone = "" if Path(proposal.repository).is_dir() else ", which is not on this machine"
        return [
            f"This was learned in {paths.tilde(proposal.repository)}{gone}. User scope applies it in EVERY project."
        ]
    if target.checkout is None:
        return ["User scope: it applies in every project."]
    outside = [edit.path for edit in edits if not edit.path.is_relative_to(target.checkout)]
    return [
        "Project scope: other worktrees and clones get this only once it is committed.",
        *(f"A symlink leads outside the repository, to {paths.tilde(path)}." for path in outside),
    ]
