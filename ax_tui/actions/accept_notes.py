"""What the user should know before accepting, beyond the diff."""

from pathlib import Path

from ax_tui.actions.scopes import Target
from ax_tui.agents import hooks
from ax_tui.core.findings import Form
from ax_tui.core.paths import tilde
from ax_tui.edits.edit import Edit
from ax_tui.proposals import artifacts
from ax_tui.proposals.queue import ProposalView


def notes_for(
    proposal: ProposalView, form: Form, target: Target, edits: list[Edit], trial: bool
) -> list[str]:
    if proposal.draft.record and form != "hook" and not trial:
        return [
            f"Sessions on this machine will be told, unless a file already says it: {proposal.draft.text}"
        ]
    if form != "hook" and not trial:
        return _about_files(proposal, target, edits)
    where = (
        f"in {tilde(target.checkout)} and its worktrees" if target.checkout else "in EVERY project"
    )
    reason = artifacts.guard_reason(proposal.draft, proposal.lesson)
    effect = (
        f"A random half of sessions {where} will be told at their start: {proposal.draft.text}"
        if trial
        else f"A guard will stop the mistaken call {where}, and tell the agent: {reason}"
    )
    notes = [f"No guidance or skill changes. {effect}"]
    return (
        notes if hooks.are_installed() else [*notes, "It does nothing until you run `ax install`."]
    )


def _about_files(proposal: ProposalView, target: Target, edits: list[Edit]) -> list[str]:
    if target.checkout is None and proposal.repository:
        gone = "" if Path(proposal.repository).is_dir() else ", which is not on this machine"
        return [
            f"This was learned in {tilde(proposal.repository)}{gone}. User scope applies it in EVERY project."
        ]
    if target.checkout is None:
        return ["User scope: it applies in every project."]
    outside = [edit.path for edit in edits if not edit.path.is_relative_to(target.checkout)]
    return [
        "Project scope: other worktrees and clones get this only once it is committed.",
        *(f"A symlink leads outside the repository, to {tilde(path)}." for path in outside),
    ]
