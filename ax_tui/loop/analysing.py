"""The stage that finds what each changed session did, and its friction, and derives its retro."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ax_tui.core import faults, paths
from ax_tui.core.pool import Pool
from ax_tui.history.session.recent import Timelines
from ax_tui.history.session.sharing import tasks_in
from ax_tui.lessons.analysis import Analysis, analyse
from ax_tui.lessons.chapters import chapter_from, read_since
from ax_tui.lessons.friction import catalogue, phrases
from ax_tui.store.database import graph, open_store
from ax_tui.store.graph import activity, chapters, charges, frictions, leads, queues, retros, usage
from ax_tui.store.ledger import entries


class _Analysed(NamedTuple):
    repository: str | None
    analysis: Analysis


def prepare_worker() -> None:
    """Being here, it has a worker import the analysis at its start, when nobody waits for it."""
    open_store()


def analyse_sessions(
    timelines: Timelines | None = None, pool: Pool | None = None
) -> Iterator[None]:
    """Analyse the queued sessions a few at a time, and save those in one short transaction. Pauses after each."""
    timelines, pool = timelines or Timelines(), pool or Pool()
    queues.requeue_on_new_version(catalogue.VERSION)
    retros.note_first_look()
    retros.queue_sessions_with_new_entries()
    grouping = phrases.Grouping()
    for batch in pool.map(partial(_analyse_each, timelines), tasks_in("friction", pool)):
        with graph.writing():
            for number, analysed in batch.items():
                if analysed:
                    _save(number, *analysed, grouping)
                else:
                    leads.drop(number)
            queues.done("friction", batch)
            queues.add("retros", batch)
        yield


def _analyse_each(timelines: Timelines, numbers: list[int]) -> dict[int, _Analysed | None]:
    return {number: _analyse_one(timelines, number) for number in numbers}


def _analyse_one(timelines: Timelines, number: int) -> _Analysed | None:
    try:
        timeline = timelines.whole(number)
        finished = list(map(chapter_from, chapters.of_session(number)))
        replies = usage.of_session(number, read_since(timeline, len(finished)))
        written = entries.retros_of(timeline.session)
        return _Analysed(timeline.repository, analyse(timeline, written, replies, finished))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        # A bug that shows on one odd session must not hold up all the others.
        faults.log(str(paths.data_folder()), "detectors", faults.locate(error))
        return None


def _save(
    number: int, repository: str | None, analysis: Analysis, grouping: phrases.Grouping
) -> None:
    activity.replace(number, repository, analysis.activity)
    if analysis.has_read_a_dossier:
        frictions.mark_reflected(number)
    if analysis.has_a_receipt:
        queues.add("receipts", [number])
    for friction in analysis.frictions:
        if friction.phrase and not friction.cause:
            friction.cause = grouping.cause_of(friction.phrase)
    frictions.replace(number, analysis.frictions)
    charges.replace(number, analysis.charges)
    retros.save_derived(number, analysis.retro)
    for chapter in analysis.newly_finished:
        chapters.add(number, chapter.last_turn_read, chapter)
