"""Lock a verdict. Earlier ones stay on record."""

from ax_tui.actions import decide
from ax_tui.core.errors import AxError
from ax_tui.core.verdicts import Verdict
from ax_tui.fixes.experiments.listing import ExperimentView, find_experiment
from ax_tui.store.database import ledger
from ax_tui.store.ledger import locked_verdicts


def lock(experiment: ExperimentView, verdict: Verdict) -> ExperimentView:
    with ledger.writing():
        _ensure_unchanged(experiment)
        locked_verdicts.add(experiment.id, verdict, experiment.suggested)
    decide.settle()
    return find_experiment(experiment.id)


def take_back(experiment: ExperimentView) -> None:
    """For a slip of the finger: the latest lock goes, and leaves no record."""
    with ledger.writing():
        _ensure_unchanged(experiment)
        locked_verdicts.remove_latest(experiment.id)
    decide.settle()


def _ensure_unchanged(seen: ExperimentView) -> None:
    now = find_experiment(seen.id)
    if now.locks != seen.locks or (now.closed_at and not seen.closed_at):
        raise AxError(
            f"“{now.draft.title}” has been judged or ended since you saw it, so nothing was changed. "
            "Look at it again."
        )
