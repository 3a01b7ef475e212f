"""Experiments as the front ends show them."""

from dataclasses import dataclass

from ax_tui.core.findings import Draft, Form, Outing
from ax_tui.core.text import has_words
from ax_tui.edits.journal import splices_of
from ax_tui.rules import clock
from ax_tui.store.ledger import Experiment, Journal

CHECKPOINT_DAYS = (7, 30, 90)


@dataclass(frozen=True, slots=True)
class Checkpoint:
    day: int
    at: float
    is_due: bool


@dataclass(frozen=True, slots=True)
class ExperimentView:
    id: int
    sig: str
    draft: Draft
    form: Form
    checkout: str | None
    files: list[str]
    baseline: list[Outing]
    accepted_at: float
    closed_at: float | None
    checkpoints: list[Checkpoint]

    @property
    def is_due(self) -> bool:
        return any(each.is_due for each in self.checkpoints)


def list_experiments(matching: str = "") -> list[ExperimentView]:
    """Those due first, then those running, then those closed."""
    views = [
        _view(e)
        for e in Experiment.select()
        if has_words(f"{e.draft.text} {e.form} {e.sig}", matching)
    ]
    return sorted(
        views, key=lambda e: (e.closed_at is not None, not e.is_due, -e.accepted_at, -e.id)
    )


def find_experiment(number: int) -> ExperimentView:
    return _view(Experiment.get_by_id(number))


def _view(experiment: Experiment) -> ExperimentView:
    now, is_open = clock.now(), experiment.closed_at is None
    times = {day: experiment.accepted_at + day * clock.DAY for day in CHECKPOINT_DAYS}
    return ExperimentView(
        id=experiment.id,
        sig=experiment.sig,
        draft=experiment.draft,
        form=experiment.form,
        checkout=experiment.checkout,
        files=[each.path for each in splices_of(Journal.get_by_id(experiment.journal))],
        baseline=experiment.baseline,
        accepted_at=experiment.accepted_at,
        closed_at=experiment.closed_at,
        checkpoints=[Checkpoint(day, at, is_open and at <= now) for day, at in times.items()],
    )
