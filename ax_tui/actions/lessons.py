"""Add, reword and retire a lesson."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.actions import accept, decide, propose_from_text, reword
from ax_tui.actions.accept import AcceptPlan
from ax_tui.actions.current_context import checkout_at
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Author, Draft
from ax_tui.core.ids import short_id
from ax_tui.core.next_steps import step
from ax_tui.core.verdicts import Purpose
from ax_tui.fixes.experiments.follow_ups import asked_for
from ax_tui.fixes.lesson_list import LessonView, find_lesson
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal
from ax_tui.fixes.proposals.stage import propose_now
from ax_tui.lessons.learning.own_words import draft_from
from ax_tui.lessons.learning.stated import Source
from ax_tui.lessons.learning.verifier import ensure_specific
from ax_tui.store.database import ledger
from ax_tui.store.diary.writing import revise_learning
from ax_tui.store.edits.edit import Edit
from ax_tui.store.ledger import decisions, experiments, proposals
from ax_tui.store.ledger.models import Experiment


class Change(Struct, frozen=True):
    """`draft` is the new wording, or None to retire it. A lesson in force changes by its `plans`."""

    lesson: LessonView
    draft: Draft | None
    plans: list[AcceptPlan] = []

    @property
    def edits(self) -> list[Edit]:
        return [edit for plan in self.plans for edit in plan.edits]

    @property
    def notes(self) -> list[str]:
        return [note for plan in self.plans for note in plan.removal.notes]


def add(words: str, folder: Path | None, author: Author, phase: str | None = None) -> LessonView:
    """Add a lesson in the user's words.

    It is proposed at once. With no `folder`, or outside a repository, it is the user's.
    """
    ensure_specific(words)
    checkout = checkout_at(folder) if folder else None
    draft = replace(draft_from(words), phases=[phase] if phase else [])
    source = Source(
        "person" if author == "user" else "agent",
        f"Added: “{draft.text}”",
        checkout.repository if checkout else "",
    )
    return find_lesson(propose_from_text.propose(draft, source).lesson)


def plan_change(lesson: LessonView, words: str | None) -> Change:
    draft = None if words is None else reword.reworded(lesson.draft, words)
    if draft is None and lesson.standing == "retired":
        raise AxError(
            f"It is already retired. {step('undo_retire', short_id(lesson.sig or lesson.id))} brings it back."
        )
    return Change(
        lesson, draft, [_plan(experiment, draft) for experiment in _running(lesson)[::-1]]
    )


def _running(lesson: LessonView) -> list[Experiment]:
    return [experiment for experiment in experiments.running() if experiment.lesson == lesson.id]


def _plan(experiment: Experiment, draft: Draft | None) -> AcceptPlan:
    """The follow-up is kept out of the queue, as it lasts only while the user looks at the diff."""
    purpose: Purpose = "reword" if draft else "retire"
    wanted = asked_for(experiment, purpose, "You asked for this.", draft or experiment.draft)
    with ledger.writing():
        proposals.remove_if_open(wanted.sig)
        proposals.add(wanted)
        plan = accept.plan_accept(find_proposal(wanted.sig))
        proposals.withdraw(wanted.sig)
    return plan


def change(planned: Change) -> LessonView:
    lesson, draft = planned.lesson, planned.draft
    _ensure_unchanged(lesson)
    for number, plan in enumerate(planned.plans):
        # Each after the first is planned again, as the one before may have changed a shared file.
        accept.accept(_plan(plan.replaces, draft) if number and plan.replaces else plan)
    original = proposal_for(lesson)
    if draft is None:
        with ledger.writing():
            decisions.reopen(original.sig)
            decide.record(original, "rejected", "Retired")
    elif planned.plans:
        revise_learning(lesson.id, draft.text)
    else:
        reword.edit(original, reword.editable_text(draft))
    return find_lesson(lesson.id)


def _ensure_unchanged(seen: LessonView) -> None:
    now = find_lesson(seen.id)
    # One that was only noted is proposed by more evidence, or by being opened.
    if now.standing != seen.standing and (seen.standing, now.standing) != ("noted", "proposed"):
        raise decide.overtaken(proposal_for(now))
    if reword.editable_text(now.draft) != reword.editable_text(seen.draft):
        raise decide.overtaken(proposal_for(now), "reworded")


def proposal_for(lesson: LessonView) -> ProposalView:
    """One that was only noted is proposed now."""
    return find_proposal(propose_now(lesson.id))
