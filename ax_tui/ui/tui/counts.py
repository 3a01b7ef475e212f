"""The numbers on the tabs."""

from collections.abc import Mapping

from ax_tui.fixes.experiments.listing import list_experiments
from ax_tui.fixes.proposals.queue import list_proposals
from ax_tui.history.queries.scope import Scope, known_scope_here
from ax_tui.history.queries.unread import unread_ids
from ax_tui.store.graph import session_lists


def tab_counts(shown: Mapping[str, Scope]) -> dict[str, int]:
    """Each counts in the project that its pane has `shown` or, if it has not been opened, will show."""
    scopes = {"proposals": known_scope_here(), **shown}
    sessions, retros, proposals, experiments = (
        scopes.get(name, Scope()).repository
        for name in ("sessions", "retros", "proposals", "experiments")
    )
    unread = unread_ids()
    if unread and retros is not None:
        unread.intersection_update(session_lists.newest_ids(repository=retros))
    return {
        "sessions": session_lists.total(sessions),
        "retros": len(unread),
        "proposals": len(list_proposals(repository=proposals)),
        "experiments": sum(fix.is_due for fix in list_experiments(repository=experiments)),
    }
