"""The edits that put a lesson's files in place, and those that take them away."""

from collections.abc import Collection
from itertools import count
from pathlib import Path

from msgspec import Struct

from ax_tui.agents import placement, shipped_skills
from ax_tui.core import paths
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft, Form
from ax_tui.core.paths import Client, tilde
from ax_tui.edits.edit import Edit, append_entry, resolved
from ax_tui.edits.pending import Pending
from ax_tui.edits.reversal import reversal_of
from ax_tui.knowledge.fixes import edits_for
from ax_tui.proposals import artifacts
from ax_tui.store.ledger import Experiment


class Removal(Struct, frozen=True):
    """`notes` tell of what cannot be removed."""

    edits: list[Edit] = []
    notes: list[str] = []

    def content_after(self, path: Path) -> bytes | None:
        return Pending(self.edits).content(path)


def removal_of(experiment: Experiment | None) -> Removal:
    if experiment is None:
        return Removal()
    reversal = reversal_of(experiment.journal)
    notes = [
        f"You have edited what ax wrote in {tilde(path)}, so it stays. Remove it by hand if you wish."
        for path in reversal.kept
    ]
    notes += [
        f"{tilde(path)} is no longer there. If you moved it, remove ax's entry from it by hand."
        for path in reversal.missing
    ]
    return Removal(reversal.edits, notes)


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
    if form == "hook" or draft.record:  # The repository has a record's files already.
        return []
    if draft.fixes and form == "guidance":
        return edits_for(draft, checkout, Pending(after.edits))
    if form == "skill":
        spared = {each.parent.parent for each in leave_alone}
        folders = [
            each for each in placement.skill_folders(checkout, clients) if each not in spared
        ]
        return _skill_edits(draft, folders, after)
    files, entry = (
        [each for each in placement.guidance_files(checkout, clients) if each not in leave_alone],
        artifacts.guidance_entry(draft, lesson),
    )
    edits = [append_entry(file, after.content_after(file), entry) for file in files]
    for edit in edits:
        if artifacts.guidance_mark(lesson).encode() in (edit.before or b""):
            raise AxError(
                f"{paths.tilde(edit.path)} already has an entry for this lesson. Delete that line first."
            )
    return edits


def _skill_edits(draft: Draft, folders: list[Path], after: Removal) -> list[Edit]:
    freed = {each.path.parent for each in after.edits if each.after is None}
    names = (draft.name if number == 1 else f"{draft.name}-{number}" for number in count(1))
    name = next(
        each
        for each in names
        if all(folder / each in freed or not (folder / each).exists() for folder in folders)
        and all(each != shipped.parent.name for shipped in shipped_skills.SOURCES)
    )
    text = artifacts.skill_file(draft, name).encode()
    return [Edit(resolved(folder / name / "SKILL.md"), None, text) for folder in folders]
