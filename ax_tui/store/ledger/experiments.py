"""Accepted proposals, from when they are accepted until they are undone or replaced."""

from ax_tui.core import clock
from ax_tui.core.verdicts import Observed, Opportunity
from ax_tui.store.database import rows_of
from ax_tui.store.fields import json_at
from ax_tui.store.ledger.models import Experiment, Proposal

_IS_OPEN = Experiment.closed_at.is_null()


def add(experiment: Experiment) -> None:
    experiment.save(force_insert=True)


def get(number: int) -> Experiment:
    return Experiment.get_by_id(number)


def listed() -> list[Experiment]:
    return list(Experiment.select())


def in_force() -> list[Experiment]:
    """Every experiment that has not ended. With the corrections to documents."""
    return list(Experiment.select().where(_IS_OPEN))


def running() -> list[Experiment]:
    """The experiments that are being judged.

    Without the corrections to documents, which have a row only so that they can be undone.
    """
    return [experiment for experiment in in_force() if not experiment.draft.is_correction]


def of_lesson(lesson: str) -> list[Experiment]:
    """Closed ones too."""
    return list(Experiment.select().where(Experiment.lesson == lesson))


def in_force_for_lesson(lesson: str) -> list[Experiment]:
    # Mining asks this for each lesson that it rebuilds, where the query builder would cost the most.
    return rows_of(Experiment, "lesson = ? AND closed_at IS NULL", lesson)


def in_force_for(sig: str) -> Experiment | None:
    return Experiment.get_or_none(Experiment.sig == sig, _IS_OPEN)


def latest_for(sig: str) -> Experiment | None:
    return (
        Experiment.select()
        .where(Experiment.sig == sig)
        .order_by(Experiment.id.desc())
        .get_or_none()
    )


def latest_for_lesson(prefix: str) -> Experiment | None:
    """By a prefix of the lesson's id."""
    return (
        Experiment.select()
        .where(Experiment.lesson.startswith(prefix))
        .order_by(Experiment.id.desc())
        .get_or_none()
    )


def ended_by(sig: str) -> Experiment | None:
    return Experiment.get_or_none(Experiment.ended_by == sig)


def guards_of(number: int) -> list[Experiment]:
    """Those that have backed this one up."""
    found = Experiment.select().join(Proposal, on=Proposal.sig == Experiment.sig)
    return list(
        found.where(
            Proposal.purpose == "guard", json_at(Proposal.follow_up, "experiment") == number
        )
    )


def set_observed(number: int, observed: Observed) -> None:
    Experiment.update(observed=observed).where(Experiment.id == number).execute()


def set_baseline(number: int, baseline: list[Opportunity]) -> None:
    Experiment.update(baseline=baseline).where(Experiment.id == number).execute()


def close(sig: str) -> None:
    Experiment.update(closed_at=clock.now()).where(Experiment.sig == sig, _IS_OPEN).execute()


def end(number: int, replaced_by: str) -> None:
    Experiment.update(closed_at=clock.now(), ended_by=replaced_by).where(
        Experiment.id == number
    ).execute()


def resume(number: int, journal: int) -> None:
    Experiment.update(closed_at=None, ended_by=None, journal=journal).where(
        Experiment.id == number
    ).execute()
