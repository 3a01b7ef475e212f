"""The numbers on the tabs."""

from ax_tui.experiments.listing import list_experiments
from ax_tui.history.sessions import session_count
from ax_tui.history.unread import read_ids
from ax_tui.proposals.queue import list_proposals


def tab_counts() -> dict[str, int]:
    """Retros count while unread, proposals while open, and experiments when a checkpoint is due."""
    sessions = session_count()
    return {
        "sessions": sessions,
        "retros": sessions - len(read_ids()),
        "proposals": len(list_proposals()),
        "experiments": sum(each.is_due for each in list_experiments()),
    }
