"""The stage that finds what each changed session did, and its friction, and derives its retro."""

from collections.abc import Iterator

from ax_tui.core import faults, paths
from ax_tui.core.receipts import MARK
from ax_tui.history.activity.recording import record_activity
from ax_tui.history.session.timeline import timeline_of
from ax_tui.lessons.friction import catalogue
from ax_tui.lessons.friction.dossier_readers import has_read_a_dossier
from ax_tui.lessons.retros import receipts
from ax_tui.lessons.retros.derived import derive
from ax_tui.store import frictions, queues
from ax_tui.store.database import array, as_json, graph, ledger


def review_sessions() -> Iterator[None]:
    """Pauses after each batch."""
    queues.requeue_on_new_version(catalogue.VERSION)
    _queue_newly_written_retros()
    for numbers in queues.batches("friction"):
        with graph.writing():
            for number in numbers:
                try:
                    _review(number)
                except (ValueError, LookupError, TypeError, AttributeError) as error:
                    # A bug that shows on one odd session must not hold up all the others.
                    faults.log(str(paths.data_folder()), "detectors", faults.locate(error))
            queues.done("friction", numbers)
            queues.add("search", numbers)
        yield


def _queue_newly_written_retros() -> None:
    seen = int(queues.mark("entries") or 0)
    if new := dict(ledger.rows("SELECT number, session FROM entry WHERE number > ?", seen)):
        with graph.writing():
            sql = "SELECT number FROM session WHERE id IN (SELECT value FROM json_each(?))"
            queues.add("friction", graph.column(sql, array(new.values())))
            queues.set_mark("entries", str(max(new)))


def _review(number: int) -> None:
    timeline = timeline_of(number)
    receipts.redeem(timeline)
    record_activity(number, timeline)
    if has_read_a_dossier(timeline):
        frictions.mark_reflected(number)
    if any(call.output.startswith(MARK) for call in timeline.calls):
        queues.add("receipts", [number])
    found = catalogue.find_friction(timeline)
    frictions.replace(number, found)
    retro = as_json(derive(timeline, [friction for friction in found if friction.is_told]))
    graph.rows("INSERT OR REPLACE INTO derived_retro VALUES (?, ?)", number, retro)
