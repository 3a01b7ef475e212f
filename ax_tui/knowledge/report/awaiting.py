"""What awaits the user now."""

from msgspec import Struct

from ax_tui.fixes.experiments.listing import list_experiments
from ax_tui.fixes.proposals.queue import list_proposals
from ax_tui.fixes.reflect.subjects import count_unreflected
from ax_tui.history.queries.scope import Scope


class Awaiting(Struct, frozen=True):
    """`unreflected` counts sessions."""

    proposals: int = 0
    verdicts: int = 0
    broken: int = 0
    unreflected: int = 0


def awaiting_in(scope: Scope) -> Awaiting:
    experiments = list_experiments(repository=scope.repository)
    return Awaiting(
        proposals=len(list_proposals(repository=scope.repository)),
        verdicts=sum(experiment.is_due for experiment in experiments),
        broken=sum(experiment.is_being_broken for experiment in experiments),
        unreflected=count_unreflected(scope),
    )
