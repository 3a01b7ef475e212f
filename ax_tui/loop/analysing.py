"""The stage that finds what each changed session did, and its friction, and derives its retro."""

from collections.abc import Iterator

from ax_tui.core import faults, paths
from ax_tui.history.session.recent import Timelines
from ax_tui.lessons.analysis import Analysis, analyse
from ax_tui.lessons.friction import catalogue, phrases
from ax_tui.lessons.retros import receipts
from ax_tui.store.database import graph
from ax_tui.store.graph import activity, charges, frictions, queues, retros, usage
from ax_tui.store.ledger import entries


def analyse_sessions(timelines: Timelines | None = None) -> Iterator[None]:
    """Analyse each queued session, and then save the batch in one short transaction. Pauses after each."""
    timelines = timelines or Timelines()
    queues.requeue_on_new_version(catalogue.VERSION)
    retros.note_first_look()
    retros.queue_sessions_with_new_entries()
    for numbers in queues.batches("friction"):
        analysed = list(_analyses(numbers, timelines))
        with graph.writing():
            for number, repository, analysis in analysed:
                _save(number, repository, analysis)
            queues.done("friction", numbers)
            queues.add("search", numbers)
        yield


def _analyses(
    numbers: list[int], timelines: Timelines
) -> Iterator[tuple[int, str | None, Analysis]]:
    for number in numbers:
        try:
            timeline = timelines.whole(number)
            receipts.redeem(timeline)
            yield (
                number,
                timeline.repository,
                analyse(timeline, entries.retros_of(timeline.session), usage.of_session(number)),
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            # A bug that shows on one odd session must not hold up all the others.
            faults.log(str(paths.data_folder()), "detectors", faults.locate(error))


def _save(number: int, repository: str | None, analysis: Analysis) -> None:
    activity.replace(number, repository, analysis.activity)
    if analysis.has_read_a_dossier:
        frictions.mark_reflected(number)
    if analysis.has_a_receipt:
        queues.add("receipts", [number])
    for friction in analysis.frictions:
        if friction.phrase:
            friction.cause = phrases.cause_of(friction.phrase)
    frictions.replace(number, analysis.frictions)
    charges.replace(number, analysis.charges)
    retros.save_derived(number, analysis.retro)
