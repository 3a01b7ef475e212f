"""Keep a repository's LESSONS.md and `.ax/` in step with what is accepted there.

These edits are planned afresh each time, and never reversed, because every lesson shares the files.
"""

import re
from pathlib import Path

from msgspec.structs import replace

from ax_tui.actions.lesson_edits import Removal
from ax_tui.clients.setup import placement
from ax_tui.core.clients import CLIENTS
from ax_tui.core.findings import Form
from ax_tui.fixes.experiments.artifact import corrections_of
from ax_tui.fixes.proposals.artifacts import guidance_mark
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.knowledge.team import lessons_file, manual_pages, records
from ax_tui.store.edits.pending import Pending
from ax_tui.store.edits.splices import Splice
from ax_tui.store.ledger import experiments
from ax_tui.store.ledger.models import Experiment


def before_accepting(
    so_far: Removal,
    proposal: ProposalView,
    form: Form,
    checkout: Path | None,
    corrections: list[Splice],
) -> Removal:
    if checkout is None or proposal.draft.is_correction:
        return so_far
    pending = Pending(so_far.edits)
    lessons_file.record_reviews(pending, checkout, proposal.lesson, is_applied=True)
    if records.is_kept_in(checkout) and not proposal.draft.record:
        known = {record.id: record for record in records.read_all(pending, checkout)[0]}.get(
            proposal.lesson
        )
        record = records.record_of(proposal, form, checkout, corrections)
        if known:
            _remove_shared_entries(pending, checkout, known.id)
            # People may have filed it elsewhere, or given a better reason.
            record.domain, record.topic, record.reason = known.domain, known.topic, known.reason
            record.provenance = known.provenance
        records.write(pending, checkout, record)
        manual_pages.regenerate(pending, checkout, outdated=known.text if known else "")
    return replace(so_far, edits=pending.edits)


def before_resuming(so_far: Removal, ended: Experiment) -> Removal:
    proposal = replace(find_proposal(ended.sig), draft=ended.draft)
    checkout = Path(ended.checkout) if ended.checkout and not ended.trial_seed else None
    return before_accepting(so_far, proposal, ended.form, checkout, corrections_of(ended))


def after_removal(so_far: Removal, experiment: Experiment | None, by_everyone: bool) -> Removal:
    """A record that came from the team goes only when the lesson is retired `by_everyone`."""
    if experiment is None or experiment.checkout is None or experiment.draft.is_correction:
        return so_far
    for other in experiments.in_force_for_lesson(experiment.lesson):
        if other.id != experiment.id:
            return before_resuming(so_far, other)
    pending, checkout = Pending(so_far.edits), Path(experiment.checkout)
    lessons_file.record_reviews(pending, checkout, experiment.lesson, is_applied=False)
    if records.is_kept_in(checkout) and (by_everyone or not experiment.draft.record):
        pending.write(records.path_of(checkout, experiment.draft.record or experiment.lesson), None)
        if experiment.draft.record:
            _remove_shared_entries(pending, checkout, experiment.draft.record)
        manual_pages.regenerate(pending, checkout, outdated=" ".join(experiment.draft.text.split()))
    return replace(so_far, edits=pending.edits)


def _remove_shared_entries(pending: Pending, checkout: Path, lesson: str) -> None:
    """A teammate's ax wrote these lines, so no journal on this machine can take them back."""
    line = re.compile(rb"(?m)^.*" + re.escape(guidance_mark(lesson).encode()) + rb".*\n?")
    for file in (
        candidate for client in CLIENTS for candidate in placement.candidates(checkout, client)
    ):
        if content := pending.content(file):
            pending.write(file, line.sub(b"", content))
    for client in CLIENTS:
        for file in placement.path_rule_files(checkout, client, lesson):
            if content := pending.content(file):
                rest = line.sub(b"", content)
                pending.write(file, None if rest.rstrip().endswith(b"---") else rest)
