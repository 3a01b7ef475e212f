"""The numbers on the tabs."""

from ax_tui.experiments.listing import list_experiments
from ax_tui.history.sessions import session_count
from ax_tui.proposals.queue import list_proposals


def tab_counts() -> dict[str, int]:
    """Experiments count only when a checkpoint is due."""
    return {
        "sessions": session_count(),
        "proposals": len(list_proposals()),
        "experiments": sum(each.is_due for each in list_experiments()),
    }
