"""Lock a verdict. Earlier ones stay on record."""

from ax_tui.actions import decide
from ax_tui.core import clock
from ax_tui.core.verdicts import Verdict
from ax_tui.fixes.experiments.listing import ExperimentView, find_experiment
from ax_tui.store.database import ledger
from ax_tui.store.ledger import LockedVerdict


def lock(experiment: ExperimentView, verdict: Verdict) -> ExperimentView:
    LockedVerdict.create(
        experiment=experiment.id, verdict=verdict, suggested=experiment.suggested, at=clock.now()
    )
    decide.settle()
    return find_experiment(experiment.id)


def take_back(experiment: ExperimentView) -> None:
    """For a slip of the finger: the latest lock goes, and leaves no record."""
    ledger.rows(
        "DELETE FROM locked_verdict WHERE id = (SELECT max(id) FROM locked_verdict WHERE experiment = ?)",
        experiment.id,
    )
    decide.settle()
