"""What the user should know before accepting, beyond the diff."""

from pathlib import Path

from ax_tui.actions.targets import Target
from ax_tui.clients.setup import hooks, placement
from ax_tui.clients.setup.hiding import file_to_link_to, hidden_by
from ax_tui.clients.setup.serving import served_clients
from ax_tui.core.clients import CLIENTS, HOOKS
from ax_tui.core.findings import Form
from ax_tui.core.next_steps import step
from ax_tui.core.paths import Client, tilde
from ax_tui.core.publishing import cautions
from ax_tui.core.text import series
from ax_tui.fixes.experiments.artifact import own_lines_in
from ax_tui.fixes.proposals import artifacts
from ax_tui.fixes.proposals.queue import ProposalView
from ax_tui.fixes.writing import own_files
from ax_tui.lessons.learning.audience import only_client
from ax_tui.store.edits.edit import Edit, resolved
from ax_tui.store.edits.pending import Pending
from ax_tui.store.edits.splices import Splice


def notes_for(
    proposal: ProposalView, form: Form, target: Target, edits: list[Edit], trial: bool
) -> list[str]:
    draft, notes = proposal.draft, _about_the_form(proposal, form, target, edits, trial)
    is_a_line = form == "guidance" and not (trial or draft.fixes or draft.record)
    only = None if draft.fixes and form == "guidance" else only_client(proposal.lesson, draft)
    if only:
        name = CLIENTS[only].title
        notes.append(f"Only {name} gets this, as it is about {name}'s sandbox or its own tools.")
    if form in ("guidance", "skill") and not (trial or only or draft.fixes or draft.record):
        notes += _about_own_files(proposal, form, target, edits)
    for client in served_clients(target.checkout) if is_a_line else ():
        if only in (None, client):
            notes += _left_to_the_hook(proposal, client, target, edits)
    return notes


def _about_own_files(
    proposal: ProposalView, form: Form, target: Target, edits: list[Edit]
) -> list[str]:
    notes, mark = [], artifacts.guidance_mark(proposal.lesson).encode()
    files = own_files.own_skills(target.checkout)
    if form == "guidance":
        files += own_files.own_guidance(target.checkout)
    elif improved := list(
        dict.fromkeys(tilde(edit.path) for edit in edits if edit.path in files and edit.before)
    ):
        notes.append(f"No new skill is written: this improves {series(improved)}.")
    if corrected := [tilde(edit.path) for edit in edits if edit.corrects]:
        notes.append(f"The wrong command is corrected where it stands in {series(corrected)}.")
    for file, lines in own_files.corrections(
        proposal.draft, files, target.checkout, edits
    ).left.items():
        is_beside = mark in (Pending(edits).content(file) or b"")
        notes.append(
            f"{tilde(file)} still has the wrong command at line {series([str(n + 1) for n in lines])}, "
            f"which ax cannot rewrite safely{', so the lesson goes next to it' * is_beside}. Check it by hand."
        )
    if any(edit.relies_on and mark not in (edit.after or b"") for edit in edits):
        notes.append(
            "You have written this rule in a file that a client never loads. The import loads all of that file."
        )
    if any(
        edit.before is None and (edit.after or b"").startswith(b"---\npaths:") for edit in edits
    ):
        notes.append(
            "A rule with `paths` costs no context until a session reads one of those files."
        )
    return notes


def _left_to_the_hook(
    proposal: ProposalView, client: Client, target: Target, edits: list[Edit]
) -> list[str]:
    name = CLIENTS[client].title
    lines = [(artifacts.guidance_mark(proposal.lesson), "")]
    lines += own_lines_in([each for edit in edits for each in Splice.all_of(edit)], proposal.draft)
    if any(placement.is_loaded(target.checkout, client, edits, *line) for line in lines):
        return []
    advice = ""
    if only_client(proposal.lesson, proposal.draft):
        why = "no file with room for it is read by that client alone"
    elif loss := hidden_by(
        first := placement.candidates(target.checkout, client)[0], target.checkout
    ):
        why = f"with a new {first.name}, {loss}"
        if hidden := file_to_link_to(first, target.checkout):
            advice = f" To serve both, first make {first.name} a symlink to {hidden.name}."
    elif limit := CLIENTS[client].guidance.limit_setting:
        why = f"its guidance would pass its limit, `{limit}`"
    else:
        why = "it would not load the line, or other guidance would be lost"
    if client not in HOOKS:
        return [f"{name} does not get this: {why}, and ax has no hooks there.{advice}"]
    when = "" if hooks.are_installed() else f", once you {step('install')}"
    return [
        f"{name} does not get this from a file: {why}. The start hook tells it instead{when}.{advice}"
    ]


def _about_the_form(
    proposal: ProposalView, form: Form, target: Target, edits: list[Edit], trial: bool
) -> list[str]:
    where = (
        f"in {tilde(target.checkout)} and its worktrees" if target.checkout else "in EVERY project"
    )
    if form == "hint":
        who = "A random half of sessions" if trial else "Sessions"
        return [
            f"No guidance or skill changes. {who} {where} will be told when a call meets this error: "
            f"{proposal.draft.text}"
        ]
    if proposal.draft.record and form != "hook" and not trial:
        return [
            f"Sessions on this machine will be told, unless a file already says it: {proposal.draft.text}"
        ]
    if form != "hook" and not trial:
        return _about_files(proposal, target, edits)
    reason = artifacts.guard_reason(proposal.draft, proposal.lesson)
    effect = (
        f"A random half of sessions {where} will be told at their start: {proposal.draft.text}"
        if trial
        else f"A guard will stop the mistaken call {where}, and tell the agent: {reason}"
    )
    notes = [f"No guidance or skill changes. {effect}"]
    return (
        notes
        if hooks.are_installed()
        else [*notes, f"It does nothing until you {step('install')}."]
    )


def cautions_about(edits: list[Edit], target: Target) -> list[str]:
    """About the lines that a checkout would gain."""
    added = (
        line
        for edit in edits
        if target.checkout and edit.path.is_relative_to(resolved(target.checkout))
        for line in edit.diff.split("\n")[2:]
        if line.startswith("+")
    )
    return cautions("\n".join(line[1:] for line in added))


def _about_files(proposal: ProposalView, target: Target, edits: list[Edit]) -> list[str]:
    if target.checkout is None and proposal.repository:
        gone = "" if Path(proposal.repository).is_dir() else ", which is not on this machine"
        return [
            f"This was learned in {tilde(proposal.repository)}{gone}. User scope applies it in EVERY project."
        ]
    if target.checkout is None:
        return ["User scope: it applies in every project."]
    if not edits:
        return []
    outside = [edit.path for edit in edits if not edit.path.is_relative_to(target.checkout)]
    return [
        "Project scope: other worktrees and clones get this only once it is committed.",
        *(f"A symlink leads outside the repository, to {tilde(path)}." for path in outside),
    ]
