"""The stage that records, session by session, where each live check applied."""

from collections.abc import Iterator

from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.history.session.recent import Timelines
from ax_tui.store.database import graph
from ax_tui.store.graph import check_matches, queues
from ax_tui.store.ledger import experiments, lessons


def record_check_matches(timelines: Timelines) -> Iterator[None]:
    """Pauses after each batch. Checks whose matches changed are queued for a new backtest."""
    live = _live_checks()
    _start_and_stop_tracking(live)
    for numbers in queues.batches("sightings"):
        found = {
            number: _matches(number, [s for s in live.values() if s.covers(repository)], timelines)
            for number, repository in check_matches.repositories_of(numbers).items()
        }
        with graph.writing():
            for number, matches in found.items():
                check_matches.replace(number, matches)
            queues.done("sightings", numbers)
        yield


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
    is_all_queued = check_matches.is_every_session_queued()
    new = {key: [] if is_all_queued else live[key].candidates() for key in set(live) - known}
    with graph.writing():
        for key in known - set(live):
            check_matches.stop_tracking(key)
        for key, candidates in new.items():
            check_matches.start_tracking(key)
            queues.add("sightings", candidates)


def _matches(
    number: int, checks: list[ScopedCheck], timelines: Timelines
) -> list[tuple[int, int, float, str]]:
    if not checks:
        return []
    timeline = timelines.with_steps(number)
    return [(check.key, *match) for check in checks for match in check.matches_in(timeline)]
