"""Whether what ax wrote for an experiment is still there."""

import contextlib
from pathlib import Path

from ax_tui.core import clock, git, utf8
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft
from ax_tui.core.verdicts import Absence, ArtifactState
from ax_tui.store.edits import journal
from ax_tui.store.edits.journal import splices_of
from ax_tui.store.edits.reversal import reversal_of
from ax_tui.store.edits.splices import Splice
from ax_tui.store.ledger import experiments
from ax_tui.store.ledger.models import Experiment


def written_by(experiment: Experiment) -> list[Splice]:
    """With the corrections that stayed when it took the place of an earlier wording."""
    own = splices_of(journal.get(experiment.journal))
    inherited = corrections_of(experiments.ended_by(experiment.sig))
    return [*(each for each in inherited if not each.is_among(own)), *own]


def corrections_of(experiment: Experiment | None) -> list[Splice]:
    return [each for each in written_by(experiment) if each.corrects] if experiment else []


def only_corrects(experiment: Experiment) -> bool:
    """It added nothing to any file, so it costs no context."""
    own = splices_of(journal.get(experiment.journal))
    return bool(own) and all(each.corrects for each in own)


def files_of(experiment: Experiment) -> list[str]:
    return list(dict.fromkeys(each.path for each in splices_of(journal.get(experiment.journal))))


def own_lines_of(experiment: Experiment) -> list[tuple[str, str]]:
    return own_lines_in(splices_of(journal.get(experiment.journal)), experiment.draft)


def own_lines_in(splices: list[Splice], draft: Draft) -> list[tuple[str, str]]:
    """The user's lines that give the lesson without a mark: each as it is, and as it was if corrected."""
    return [
        *(each.correction for each in splices if each.corrects and draft.is_only_a_command),
        *((draft.is_only_a_command and draft.corrected) or ()),
        *((" ".join(each.relies_on.split()), "") for each in splices if each.relies_on),
    ]


def skill_name(experiment: Experiment) -> str:
    files = [file for file in files_of(experiment) if file.endswith("/SKILL.md")]
    return (
        Path(files[0]).parent.name
        if files and (experiment.form == "skill" or experiment.draft.fixes)
        else ""
    )


def state_of(experiment: Experiment) -> ArtifactState:
    """Whether what ax wrote is still there. With a file for each client, losing one of them is an edit."""
    try:
        reversal = reversal_of(splices_of(journal.get(experiment.journal)))
    except AxError:  # A file that cannot be read just now says nothing either way.
        return experiment.observed.artifact
    if reversal.is_whole:
        return "intact"
    return "edited" if reversal.edits or reversal.kept else "deleted"


def branches_with(experiment: Experiment) -> list[str]:
    """The local branches whose last commit has some of what ax wrote."""
    found: set[str] = set()
    for splice in splices_of(journal.get(experiment.journal)) if experiment.checkout else ():
        line = max(utf8.mended(splice.inserted).splitlines(), key=len, default="")
        with contextlib.suppress(git.GitError):
            found.update(
                git.branches_holding(experiment.checkout or "", splice.path, line) if line else ()
            )
    return sorted(found)


def absences_of(experiment: Experiment, state: ArtifactState) -> list[Absence]:
    absences = experiment.observed.absences
    was_gone = bool(absences) and absences[-1].until is None
    if state == "deleted" and not was_gone:
        return [*absences, Absence(_deleted_at(experiment))]
    if state != "deleted" and was_gone:
        return [*absences[:-1], Absence(absences[-1].since, clock.now())]
    return absences


def _deleted_at(experiment: Experiment) -> float:
    """When the file or its folder last changed if that fits, and else the last time it was known there."""
    known_there = max(
        [
            experiment.accepted_at,
            *(opportunity.at for opportunity in experiment.observed.opportunities),
        ]
    )
    file = Path(files_of(experiment)[0])
    for path in (file, *file.parents):
        with contextlib.suppress(OSError):
            changed_at = path.stat().st_mtime
            return changed_at if known_there <= changed_at <= clock.now() else known_there
    return known_there
