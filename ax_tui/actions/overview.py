"""What ax has found so far, for the first screen."""

from msgspec import Struct

from ax_tui.clients.setup import hooks
from ax_tui.fixes.experiments.listing import list_experiments
from ax_tui.fixes.proposals.queue import ProposalView, list_proposals
from ax_tui.fixes.reflect.subjects import subjects_in
from ax_tui.history.queries.scope import known_scope_here
from ax_tui.history.queries.sessions import why_no_sessions
from ax_tui.store.graph import session_lists


class Overview(Struct, frozen=True):
    """`proposals` are the open ones, best first, with the current repository's ahead of the others.

    `unreflected` counts the sessions here that no model has read, once they are enough to be worth it.
    """

    sessions: int
    projects: int
    proposals: list[ProposalView]
    experiments: int
    due: int
    has_hooks: bool
    why_no_sessions: str
    unreflected: int

    @property
    def wasted_calls(self) -> int:
        return sum(proposal.wasted_calls for proposal in self.proposals if not proposal.follow_up)

    @property
    def wasted_tokens(self) -> int:
        return sum(proposal.wasted_tokens for proposal in self.proposals if not proposal.follow_up)


def overview() -> Overview:
    scope = known_scope_here()
    here = {proposal.sig for proposal in list_proposals(repository=scope.repository)}
    proposals = sorted(list_proposals(), key=lambda proposal: proposal.sig not in here)
    running = [experiment for experiment in list_experiments() if experiment.closed_at is None]
    due = sum(experiment.is_due for experiment in running)
    sessions = session_lists.total()
    return Overview(
        sessions,
        len(session_lists.totals_by_repository()),
        proposals,
        len(running),
        due,
        hooks.are_installed(),
        "" if sessions else why_no_sessions(),
        sum(subject.unread for subject in subjects_in(scope) if subject.is_due),
    )
