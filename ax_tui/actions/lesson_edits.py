"""The edits that put a lesson's files in place, and those that take them away."""

from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

from msgspec import Struct

from ax_tui.actions.guidance_edits import guidance_edits
from ax_tui.clients.setup import placement, shipped_skills
from ax_tui.clients.setup.hiding import loss_from
from ax_tui.clients.setup.serving import served_clients
from ax_tui.clients.setup.skill_places import folders_read, skill_folders
from ax_tui.core import paths
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft, Form
from ax_tui.core.paths import Client, tilde
from ax_tui.core.publishing import shareable_draft
from ax_tui.fixes.experiments.artifact import written_by
from ax_tui.fixes.proposals import artifacts
from ax_tui.fixes.proposals.coverage import SetUp
from ax_tui.fixes.proposals.replacements import edits_for
from ax_tui.fixes.writing import own_files
from ax_tui.fixes.writing.homes import entry_beside
from ax_tui.lessons.learning.audience import only_client
from ax_tui.store.edits.edit import Edit, resolved
from ax_tui.store.edits.pending import Pending
from ax_tui.store.edits.reversal import reversal_of
from ax_tui.store.edits.splices import Splice
from ax_tui.store.ledger.models import Experiment


class Removal(Struct, frozen=True):
    """`notes` tell of what cannot be removed. `corrections` are those that stay."""

    edits: list[Edit] = []
    notes: list[str] = []
    corrections: list[Splice] = []

    def content_after(self, path: Path) -> bytes | None:
        return Pending(self.edits).content(path)


def removal_of(experiment: Experiment | None, keep: Sequence[Splice] = ()) -> Removal:
    written = written_by(experiment) if experiment else []
    reversal = reversal_of([each for each in written if not each.is_among(keep)])
    notes = [
        f"You have edited what ax wrote in {tilde(path)}, so it stays. Remove it by hand if you wish."
        for path in reversal.kept
    ]
    notes += [
        f"{tilde(path)} is no longer there. If you moved it, remove ax's entry from it by hand."
        for path in reversal.missing
    ]
    return Removal(reversal.edits, notes, list(keep))


def additions(
    lesson: str,
    draft: Draft,
    form: Form,
    checkout: Path | None,
    clients: list[Client],
    after: Removal,
    leave_alone: Collection[Path] = (),
) -> list[Edit]:
    """Planned for the files as they will be once `after` is done."""
    if form in ("hook", "hint") or draft.record:  # The repository has a record's files already.
        return []
    draft = shareable_draft(draft)
    if draft.fixes and form == "guidance":
        edits = edits_for(draft, checkout, Pending(after.edits))
        if loss := loss_from(edits, checkout, after.edits):
            raise AxError(f"With this fix, {loss}. Write the fix for another file.")
        return edits
    only = only_client(lesson, draft)
    clients = [client for client in clients if only in (None, client)]
    if form == "skill":
        if edits := [] if only else _improvements(lesson, draft, checkout, after):
            return [edit for edit in edits if edit.path not in leave_alone]
        others = [client for client in served_clients(checkout) if only not in (None, client)]
        spared = {path.parent.parent for path in leave_alone}
        folders = [
            folder
            for folder in skill_folders(checkout, clients, avoid=folders_read(checkout, others))
            if folder not in spared
        ]
        return _skill_edits(draft, folders, after)
    mark = artifacts.guidance_mark(lesson)
    for file in (
        candidate for client in clients for candidate in placement.candidates(checkout, client)
    ):
        if file not in leave_alone and mark.encode() in (after.content_after(file) or b""):
            raise AxError(
                f"{paths.tilde(file)} already has an entry for this lesson. Delete that line first."
            )
    return guidance_edits(
        lesson, draft, checkout, clients, after.edits, after.corrections, leave_alone
    )


def _improvements(lesson: str, draft: Draft, checkout: Path | None, after: Removal) -> list[Edit]:
    """To the user's own skills: the one that does this job, or those that teach the mistake."""
    skills = own_files.own_skills(checkout)
    if not draft.request:
        found = own_files.corrections(draft, skills, checkout, after.edits)
        words = artifacts.marked_words(draft, lesson)
        return found.edits + own_files.notes_beside(found, words, checkout, after.edits)
    pending = Pending(after.edits)
    skill = SetUp(str(checkout) if checkout else None).skill_for(draft)
    if skill and skill in skills:
        steps = own_files.missing_steps(draft, pending.content(skill))
        # From the last, so that the line numbers hold.
        for line, step in reversed(steps):
            words = f"{step} {artifacts.guidance_mark(lesson)}"
            pending.edits.append(entry_beside(skill, pending.content(skill), words, line))
    return pending.edits[len(after.edits) :]


def _skill_edits(draft: Draft, folders: list[Path], after: Removal) -> list[Edit]:
    freed = {edit.path.parent for edit in after.edits if edit.after is None}
    names = (draft.name if number == 1 else f"{draft.name}-{number}" for number in count(1))
    name = next(
        name
        for name in names
        if all(folder / name in freed or not (folder / name).exists() for folder in folders)
        and all(name != shipped.parent.name for shipped in shipped_skills.SOURCES)
    )
    text = artifacts.skill_file(draft, name).encode()
    return [Edit(resolved(folder / name / "SKILL.md"), None, text) for folder in folders]
