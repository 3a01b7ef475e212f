"""Delete from every table of the ledger what the user has had ax forget."""

from collections.abc import Iterable, Sequence
from typing import Any

import peewee as pw

from ax_tui.store.fields import among
from ax_tui.store.ledger.models import (
    Breach,
    Checkout,
    Clone,
    Decision,
    Delivery,
    Evidence,
    Experiment,
    HookedSession,
    Inspection,
    Journal,
    Lesson,
    LessonSource,
    LockedVerdict,
    Proposal,
    ReadRetro,
    Reflection,
    Repository,
    Statement,
)
from ax_tui.store.ledger.tombstones import Covers


def lessons_resting_on(causes: Iterable[str], sessions: Sequence[str]) -> set[str]:
    return {
        *LessonSource.select(LessonSource.lesson)
        .where(among(LessonSource.cause, causes))
        .scalars(),
        *Evidence.select(Evidence.lesson).where(among(Evidence.session, sessions)).scalars(),
        *Statement.select(Statement.lesson).where(among(Statement.session, sessions)).scalars(),
    }


def erase_what_came_from(covers: Covers) -> None:
    _erase_rewordings(covers)
    for column in (
        Evidence.session,
        Breach.session,
        Statement.session,
        HookedSession.session,
        Delivery.session,
        ReadRetro.session,
    ):
        _delete(column, covers.sessions)
    for column in (
        Statement.repository,
        LessonSource.repository,
        Reflection.repository,
        Inspection.repository,
    ):
        _delete(column, covers.repositories)
    _delete(Evidence.event, covers.turns)
    _delete(Breach.event, covers.turns)


def _erase_rewordings(covers: Covers) -> None:
    """Those that are undecided, and were written from a breach that is to go."""
    is_covered = among(Breach.session, covers.sessions) | among(Breach.event, covers.turns)
    offered = Proposal.select(Proposal.sig).where(
        Proposal.lesson.in_(Breach.select(Breach.lesson).where(is_covered)),
        Proposal.purpose == "reword",
        Proposal.status == "open",
    )
    sigs = list(offered.scalars())
    _delete(Decision.sig, sigs)
    _delete(Proposal.sig, sigs)


def erase_repositories(ids: Sequence[str]) -> None:
    for column in (Checkout.clone, Clone.id, Repository.id):
        _delete(column, ids)


def erase_lessons(ids: Sequence[str], keep_rejection: bool) -> None:
    """Delete lessons, with their evidence, proposals and experiments.

    With `keep_rejection` their rows, sources, first fixes and the decisions on those stay.
    """
    own = Experiment.select(Experiment.id, Experiment.journal).where(among(Experiment.lesson, ids))
    numbers, journals = [each.id for each in own], [each.journal for each in own]
    _delete(Journal.id, journals)
    for column in (LockedVerdict.experiment, Delivery.experiment, Experiment.id):
        _delete(column, numbers)
    for lesson in (Evidence.lesson, Inspection.lesson, Breach.lesson):
        _delete(lesson, ids)
    proposed = Proposal.select(Proposal.sig, Proposal.purpose).where(among(Proposal.lesson, ids))
    sigs = [each.sig for each in proposed if not (keep_rejection and each.purpose == "fix")]
    _delete(Decision.sig, sigs)
    _delete(Proposal.sig, sigs)
    if not keep_rejection:
        _delete(LessonSource.lesson, ids)
        _delete(Lesson.id, ids)


def _delete(column: "pw.Field[Any]", values: Iterable[object]) -> None:
    column.model.delete().where(among(column, values)).execute()
