"""The stage that records, session by session, where each live check applied."""

from collections.abc import Iterator
from functools import partial
from itertools import starmap

from ax_tui.core.pool import Pool
from ax_tui.fixes.proposals.check_index import CheckIndex
from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.history.session.recent import Timelines
from ax_tui.history.session.sharing import tasks_in
from ax_tui.store.database import graph
from ax_tui.store.graph import check_matches, leads, queues
from ax_tui.store.ledger import experiments, lessons


def record_check_matches(timelines: Timelines, pool: Pool) -> Iterator[None]:
    """Pauses after each batch. Checks whose matches changed are queued for a new backtest."""
    live = _live_checks()
    _start_and_stop_tracking(live)
    index = CheckIndex(live.values())
    tasks = (
        {
            number: index.possible_in(number, repository)
            for number, repository in check_matches.repositories_of(numbers).items()
        }
        for numbers in tasks_in("sightings", pool)
    )
    for found in pool.map(partial(_matches_in_each, timelines), tasks):
        with graph.writing():
            for number, matches in found.items():
                check_matches.replace(number, matches)
            queues.done("sightings", found)
        yield


def _matches_in_each(
    timelines: Timelines, checks: dict[int, list[ScopedCheck]]
) -> dict[int, list[tuple[int, int, float, str]]]:
    return {number: _matches(number, own, timelines) for number, own in checks.items()}


def _live_checks() -> dict[int, ScopedCheck]:
    wanted = [
        *map(ScopedCheck.for_lesson, lessons.supported()),
        *(
            ScopedCheck.of(experiment.draft, experiment.repositories)
            for experiment in experiments.in_force()
        ),
    ]
    return {scoped.key: scoped for scoped in wanted if scoped}


def _start_and_stop_tracking(live: dict[int, ScopedCheck]) -> None:
    if (known := check_matches.tracked()) == set(live):
        return
    new = [live[key] for key in live.keys() - known]
    candidates = _candidates(new) if new and not check_matches.is_every_session_queued() else ()
    with graph.writing():
        for key in known - set(live):
            check_matches.stop_tracking(key)
        for scoped in new:
            check_matches.start_tracking(scoped.key)
        queues.add("sightings", candidates)


def _candidates(checks: list[ScopedCheck]) -> set[int]:
    """Many checks may ask the same, and it is looked up once."""
    asked = {(lead, check.repositories) for check in checks for lead in check.leads}
    return leads.unknown_sessions().union(*starmap(leads.sessions_with, asked))


def _matches(
    number: int, checks: list[ScopedCheck], timelines: Timelines
) -> list[tuple[int, int, float, str]]:
    if not checks:
        return []
    timeline = timelines.with_steps(number)
    return [(check.key, *match) for check in checks for match in check.matches_in(timeline)]
