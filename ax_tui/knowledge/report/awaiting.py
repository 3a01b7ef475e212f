"""What awaits the user now."""

from msgspec import Struct

from ax_tui.core import clock
from ax_tui.fixes.experiments.listing import ExperimentView, list_experiments
from ax_tui.fixes.proposals.queue import list_proposals
from ax_tui.fixes.reflect.subjects import subjects_in
from ax_tui.history.queries.scope import Scope

LATELY = 7 * clock.DAY


class Awaiting(Struct, frozen=True):
    """Fixes that are `broken` have had their mistake made lately. `unreflected` counts sessions."""

    proposals: int = 0
    verdicts: int = 0
    broken: int = 0
    unreflected: int = 0


def awaiting_in(scope: Scope) -> Awaiting:
    experiments = list_experiments(repository=scope.repository)
    return Awaiting(
        proposals=len(list_proposals(repository=scope.repository)),
        verdicts=sum(experiment.is_due for experiment in experiments),
        broken=sum(map(_was_broken_lately, experiments)),
        unreflected=sum(subject.unread for subject in subjects_in(scope) if subject.is_due),
    )


def _was_broken_lately(experiment: ExperimentView) -> bool:
    since = clock.now() - LATELY
    return experiment.closed_at is None and any(
        opportunity.mistake and opportunity.at >= since
        for opportunity in experiment.groups["after"]
    )
