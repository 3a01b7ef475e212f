"""Lessons. One that was merged into another stays as an alias of it."""

from collections.abc import Iterable

import peewee as pw
from peewee import fn

from ax_tui.core.findings import Draft
from ax_tui.store.database import ledger, rows_of
from ax_tui.store.fields import among, has_prefix, json_at
from ax_tui.store.ledger.models import (
    Evidence,
    Lesson,
    LessonSource,
    Proposal,
    Statement,
    UntiedLesson,
)

_STANDING_ID = fn.coalesce(Lesson.merged_into, Lesson.id)


def get(lesson: str) -> Lesson:
    return Lesson.get_by_id(lesson)


def find(lesson: str) -> Lesson | None:
    # Mining asks this for each cause in the history, where the query builder would cost the most.
    return next(iter(rows_of(Lesson, "id = ?", lesson)), None)


def listed() -> list[Lesson]:
    """Aliases too."""
    return list(Lesson.select())


def with_ids(ids: Iterable[str]) -> list[Lesson]:
    return list(Lesson.select().where(among(Lesson.id, ids)))


def unmerged() -> list[Lesson]:
    return list(Lesson.select().where(Lesson.merged_into.is_null()))


def supported() -> list[Lesson]:
    """The lessons that still have evidence. Without aliases."""
    return list(Lesson.select().where(Lesson.merged_into.is_null(), Lesson.supported))


def standing_ids() -> dict[str, str]:
    """Every id, and the id that stands for it now."""
    return dict(ledger.tuples(Lesson.select(Lesson.id, _STANDING_ID)))


def standing_id(lesson: str) -> str | None:
    found = find(lesson)
    return (found.merged_into or found.id) if found else None


def ids_of(lesson: str) -> list[str]:
    """Its own, and those of its aliases."""
    own = Lesson.select(Lesson.id).where((Lesson.id == lesson) | (Lesson.merged_into == lesson))
    return list(own.scalars())


def ids_starting(prefix: str) -> list[str]:
    """An alias gives the id that stands for it."""
    return list(
        Lesson.select(_STANDING_ID).where(has_prefix(Lesson.id, prefix)).distinct().scalars()
    )


def is_worded_for_a_project(lesson: str) -> bool:
    """A model or the user has stated it, and its scope is one repository."""
    stated = Statement.select().join(Lesson, on=Lesson.id == Statement.lesson)
    return stated.where(
        Lesson.id == lesson,
        Lesson.repository.is_null(False),
        json_at(Statement.draft, "author").in_(["model", "user"]),
    ).exists()


def mark_unsupported(lesson: str) -> None:
    Lesson.update(supported=False).where(Lesson.id == lesson).execute()


def clear_counts_if_unsupported(lesson: str) -> None:
    Lesson.update(witnesses=0, occurrences=0).where(
        Lesson.id == lesson, ~Lesson.supported
    ).execute()


def reword(ids: Iterable[str], draft: Draft) -> None:
    Lesson.update(draft=draft).where(among(Lesson.id, ids)).execute()


def move_to(lesson: str, repository: str) -> None:
    Lesson.update(repository=repository, repositories=[repository]).where(
        Lesson.id == lesson
    ).execute()


def merge(loser: str, keeper: str) -> None:
    """The loser's id, and its proposals' sigs, stay as aliases of the keeper's."""
    LessonSource.update(lesson=keeper).where(LessonSource.lesson == loser).execute()
    Statement.update(lesson=keeper).where(Statement.lesson == loser).execute()
    Lesson.update(merged_into=keeper).where(among(Lesson.id, ids_of(loser))).execute()
    Evidence.delete().where(Evidence.lesson == loser).execute()


def untied() -> list[str]:
    """Those from an earlier release that have no sources yet. The most firmly decided come last."""
    firmness = pw.Case(Proposal.status, [("accepted", 3), ("rejected", 2), ("skipped", 1)], 0)
    own_fix = (Proposal.lesson == UntiedLesson.id) & (Proposal.purpose == "fix")
    found = UntiedLesson.select(UntiedLesson.id).join(Proposal, pw.JOIN.LEFT_OUTER, on=own_fix)
    return list(found.order_by(firmness).scalars())


def untie_all() -> None:
    """Drop every tie to a cause, except those to a team's records."""
    Statement.update(cause=None).where(~has_prefix(Statement.cause, "record:")).execute()
    LessonSource.delete().where(~has_prefix(LessonSource.cause, "record:")).execute()


def mark_all_tied() -> None:
    UntiedLesson.delete().execute()
