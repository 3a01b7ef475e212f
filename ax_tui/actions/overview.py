"""What the home screen tells: what is new, what waits, how the fixes fare, and the trends."""

import contextlib
import os
from itertools import islice
from pathlib import Path

from msgspec import Struct

from ax_tui.clients.setup import hooks
from ax_tui.core import clock, paths, times
from ax_tui.core.tolls import Toll
from ax_tui.fixes.experiments.listing import ExperimentView, list_experiments
from ax_tui.fixes.proposals.queue import ProposalView, list_proposals
from ax_tui.fixes.reflect.patterns import Pattern, list_patterns
from ax_tui.fixes.reflect.subjects import count_unreflected
from ax_tui.history.queries.costs import Spend, spend, toll
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.sessions import SessionView, sessions_by_id, why_no_sessions
from ax_tui.knowledge.report.trends import Day, trend
from ax_tui.store.graph import periods, session_lists
from ax_tui.store.ledger import proposals, repositories

TREND_DAYS = 28
LEAST_DAYS = 14
MAX_LISTED = 30


class News(Struct, frozen=True):
    """What has come `since` the last look."""

    since: float
    sessions: int
    proposals: set[str]


class Period(Struct, frozen=True):
    """The last weeks or, where nothing happened in them, the last in which something did."""

    days: list[Day]
    is_recent: bool
    spend: Spend


class Overview(Struct, frozen=True):
    """`proposals` are the open ones, and `unfixed` the errors and corrections that have none.

    `elsewhere` counts other projects' proposals, and `unreflected` the sessions that no model has
    read, once they are enough to be worth it. `spend` and `toll` are of all time, as a proposal's is.
    """

    scope: Scope
    sessions: int
    projects: list[str]
    news: News | None
    proposals: list[ProposalView]
    elsewhere: int
    unfixed: list[Pattern]
    fixes: list[ExperimentView]
    latest: list[SessionView]
    period: Period | None
    spend: Spend
    toll: Toll
    has_hooks: bool
    why_no_sessions: str
    unreflected: int

    @property
    def due(self) -> int:
        return sum(fix.is_due for fix in self.fixes)


def overview(scope: Scope, last_look: float | None) -> Overview:
    waiting, sessions = (
        list_proposals(repository=scope.repository),
        session_lists.total(scope.repository),
    )
    checkouts = repositories.main_checkouts()
    running = list_experiments(repository=scope.repository)
    return Overview(
        scope=scope,
        sessions=sessions,
        projects=[checkouts.get(each, "") for each in session_lists.totals_by_repository()],
        news=_news(scope, last_look, waiting) if last_look else None,
        proposals=waiting,
        elsewhere=len(list_proposals()) - len(waiting) if scope.repository else 0,
        unfixed=_unfixed(scope),
        fixes=[experiment for experiment in running if experiment.closed_at is None],
        latest=sessions_by_id(session_lists.newest_ids(False, MAX_LISTED, scope.repository)),
        period=_period(scope),
        spend=spend(scope),
        toll=toll(scope),
        has_hooks=hooks.are_installed(),
        why_no_sessions="" if sessions else why_no_sessions(),
        unreflected=count_unreflected(scope),
    )


def begin_look() -> float | None:
    """Note that the user is looking now. Returns when they last did."""
    mark, last = _look_mark(), None
    with contextlib.suppress(OSError):  # A first look has no mark, and a read-only one leaves none.
        last = mark.stat().st_mtime if mark.exists() else None
        mark.touch(mode=0o600)
        os.utime(mark, (clock.now(), clock.now()))
    return last


def _look_mark() -> Path:
    return paths.data_folder() / "last-look"


def _news(scope: Scope, since: float, waiting: list[ProposalView]) -> News:
    active = periods.sessions_by_day(scope.within._replace(since=since))
    new = set(proposals.made_since(since)) & {proposal.sig for proposal in waiting}
    return News(since, sum(active.values()), new)


def _unfixed(scope: Scope) -> list[Pattern]:
    costliest = (pattern for pattern in list_patterns(scope) if pattern.kind != "request")
    return list(islice((pattern for pattern in costliest if not pattern.proposal), MAX_LISTED))


def _period(scope: Scope) -> Period | None:
    if (latest := periods.last_activity(scope.within)) is None:
        return None
    is_recent = latest > clock.now() - TREND_DAYS * clock.DAY / 2
    until = max(latest, clock.now()) if is_recent else latest + 1
    since, _ = times.parse_span(times.local_date(until - (TREND_DAYS - 1) * clock.DAY))
    days = trend(scope, since, until)
    first = next((n for n, day in enumerate(days) if day.sessions or day.dollars), 0)
    days = days[min(first, len(days) - LEAST_DAYS) :]
    return Period(days, is_recent, spend(scope, since, until))
