"""Lock a verdict. Earlier ones stay on record."""

from ax_tui.actions import decide
from ax_tui.core.verdicts import Verdict
from ax_tui.fixes.experiments.listing import ExperimentView, find_experiment
from ax_tui.store.ledger import locked_verdicts


def lock(experiment: ExperimentView, verdict: Verdict) -> ExperimentView:
    locked_verdicts.add(experiment.id, verdict, experiment.suggested)
    decide.settle()
    return find_experiment(experiment.id)


def take_back(experiment: ExperimentView) -> None:
    """For a slip of the finger: the latest lock goes, and leaves no record."""
    locked_verdicts.remove_latest(experiment.id)
    decide.settle()
