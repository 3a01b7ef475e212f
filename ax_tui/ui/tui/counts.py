"""The numbers on the tabs."""

from ax_tui.fixes.experiments.listing import list_experiments
from ax_tui.fixes.proposals.queue import list_proposals
from ax_tui.history.queries.unread import unread_ids
from ax_tui.store.graph import session_lists


def tab_counts() -> dict[str, int]:
    """Retros count while unread, proposals while open, and experiments when a checkpoint is due."""
    sessions = session_lists.total()
    return {
        "sessions": sessions,
        "retros": len(unread_ids()),
        "proposals": len(list_proposals()),
        "experiments": sum(experiment.is_due for experiment in list_experiments()),
    }
