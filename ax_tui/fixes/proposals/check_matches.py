"""The stage that records, session by session, where each live check applied."""

from collections.abc import Iterator

from ax_tui.fixes.proposals.check_runner import ScopedCheck
from ax_tui.history.session.timeline import timeline_of
from ax_tui.store import queues
from ax_tui.store.database import graph
from ax_tui.store.ledger import Experiment, Lesson


def record_check_matches() -> Iterator[None]:
    """Pauses after each batch. Checks whose matches changed are queued for a new backtest."""
    live = _live_checks()
    _start_and_stop_tracking(live)
    for numbers in queues.batches("sightings"):
        with graph.writing():
            for number in numbers:
                _record(number, list(live.values()))
            queues.done("sightings", numbers)
        yield


def _live_checks() -> dict[int, ScopedCheck]:
    lessons = Lesson.select().where(Lesson.merged_into.is_null(), Lesson.supported)
    running = Experiment.select().where(Experiment.closed_at.is_null())
    wanted = [
        *map(ScopedCheck.for_lesson, lessons),
        *(ScopedCheck.of(experiment.draft, experiment.repositories) for experiment in running),
    ]
    return {scoped.key: scoped for scoped in wanted if scoped}


def _start_and_stop_tracking(live: dict[int, ScopedCheck]) -> None:
    known = set(graph.column("SELECT key FROM tracked_check"))
    if known == set(live):
        return
    with graph.writing():
        for key in known - set(live):
            graph.rows("DELETE FROM sighting WHERE tracked = ?", key)
            graph.rows("DELETE FROM tracked_check WHERE key = ?", key)
        all_queued = len(queues.waiting("sightings")) >= graph.value(
            "SELECT count(*) FROM session WHERE turns"
        )
        for key in set(live) - known:
            graph.rows("INSERT INTO tracked_check VALUES (?)", key)
            queues.add("backtests", [key])
            if not all_queued:
                queues.add("sightings", live[key].candidates())


def _record(number: int, live: list[ScopedCheck]) -> None:
    changed = graph.column("SELECT DISTINCT tracked FROM sighting WHERE session = ?", number)
    graph.rows("DELETE FROM sighting WHERE session = ?", number)
    repository = graph.value("SELECT repository FROM session WHERE number = ?", number)
    if in_scope := [scoped for scoped in live if scoped.covers(repository)]:
        timeline = timeline_of(number, only_steps=True)
        rows = [
            (scoped.key, number, *seen)
            for scoped in in_scope
            for seen in scoped.matches_in(timeline)
        ]
        graph.run_many("INSERT INTO sighting VALUES (?, ?, ?, ?, ?)", rows)
        changed += [row[0] for row in rows]
    queues.add("backtests", set(changed))
