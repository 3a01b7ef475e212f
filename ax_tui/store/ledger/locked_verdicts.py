"""The verdicts that the user has locked. The latest for an experiment stands."""

from ax_tui.core import clock
from ax_tui.core.verdicts import Verdict
from ax_tui.store.ledger.models import LockedVerdict


def add(experiment: int, verdict: Verdict, suggested: Verdict | None) -> None:
    LockedVerdict.create(
        experiment=experiment, verdict=verdict, suggested=suggested, at=clock.now()
    )


def of_experiment(experiment: int) -> list[LockedVerdict]:
    """Oldest first."""
    return list(
        LockedVerdict.select()
        .where(LockedVerdict.experiment == experiment)
        .order_by(LockedVerdict.id)
    )


def standing() -> dict[int, Verdict]:
    """By experiment."""
    return {
        each.experiment: each.verdict for each in LockedVerdict.select().order_by(LockedVerdict.id)
    }


def remove_latest(experiment: int) -> None:
    for latest in of_experiment(experiment)[-1:]:
        latest.delete_instance()
