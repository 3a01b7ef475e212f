"""`catch_up()`: every stage of the loop, in order, on whatever has changed."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from ax_tui.core import config, paths
from ax_tui.core.locks import lock
from ax_tui.core.pool import Pool, workers_for
from ax_tui.fixes.delivery.hook_files import compile_hook_files
from ax_tui.fixes.experiments.counting import count_opportunities
from ax_tui.fixes.experiments.follow_ups import propose_follow_ups
from ax_tui.fixes.experiments.promotion import promote_procedures
from ax_tui.fixes.proposals.check_matches import record_check_matches
from ax_tui.fixes.proposals.stage import propose
from ax_tui.history.ingest import spool
from ax_tui.history.ingest.loader import Progress, load
from ax_tui.history.prices.stage import price_replies
from ax_tui.history.queries.indexing import index_documents, index_turns
from ax_tui.history.repositories.stage import place_sessions
from ax_tui.history.session.recent import Timelines
from ax_tui.knowledge.drift.stage import notice_drift
from ax_tui.knowledge.team.sharing import read_records
from ax_tui.lessons.learning.stage import learn_lessons
from ax_tui.lessons.retros.inline import collect_inline_answers
from ax_tui.lessons.retros.receipts import redeem_retros
from ax_tui.loop.analysing import analyse_sessions, prepare_worker
from ax_tui.loop.commits import follow_commits
from ax_tui.loop.forgetting.stage import carry_out_tombstones
from ax_tui.loop.redacting.stage import redact_what_is_stored
from ax_tui.store.backing_up import back_up_ledger
from ax_tui.store.database import graph, ledger
from ax_tui.store.edits import journal
from ax_tui.store.graph import queues

FIRST_ANALYSIS_SECONDS = 0.5


def catch_up(
    on_progress: Callable[[Progress], None] = lambda progress: None,
    *,
    since: float | None = None,
    wait: bool = True,
    is_background: bool = False,
    analyse_early: bool = False,
) -> Progress | None:
    """Run every stage on whatever has changed.

    Only one runs at a time. Without `wait`, this leaves a mark for that one and returns None.

    `on_progress` is called between transactions, and may raise to stop the run. In the background,
    a core is left free. `analyse_early` is for somebody who is watching a long first load: the current
    repository is read first, and results are shown on the way, at some cost in total time.
    """
    mark = paths.data_folder() / "wake"
    mark.touch(mode=0o600)
    progress = None
    # The mark is tested after the lock is let go, so that one left at the last moment is seen.
    while progress is None or mark.exists():
        with lock("catch-up", wait=wait and progress is None) as held:
            if not held:
                break
            mark.unlink(missing_ok=True)
            progress = progress or Progress()
            with _pool(is_background) as pool:
                for _ in _stages(progress, pool, since, analyse_early):
                    on_progress(progress)
    return progress


def _pool(is_background: bool) -> Pool:
    wanted = config.load_or_default().ingest.workers
    return Pool(
        workers_for(spare_cores=is_background) if wanted == "auto" else wanted, prepare_worker
    )


def _stages(
    progress: Progress, pool: Pool, since: float | None, analyse_early: bool
) -> Iterator[None]:
    for database in (graph, ledger):
        database.follow_file()
    journal.recover()
    spool.drain()
    carry_out_tombstones()
    redact_what_is_stored()
    interval, last = FIRST_ANALYSIS_SECONDS, time.monotonic()
    for _ in load(progress, pool, since, analyse_early):
        price_replies()  # While the workers have something to do.
        yield
        if analyse_early and time.monotonic() - last > interval:
            yield from _analyse(pool, meanwhile=())
            interval, last = interval * 2, time.monotonic()
    yield from _analyse(pool, meanwhile=index_turns())
    yield from index_documents()
    back_up_ledger()


def _analyse(pool: Pool, meanwhile: Iterable[None]) -> Iterator[None]:
    """`meanwhile` is work that only this process can do, and it takes turns with what the workers share."""
    place_sessions()
    price_replies()
    collect_inline_answers()
    timelines = Timelines()
    for _ in zip_longest(analyse_sessions(timelines, pool), meanwhile):
        yield
    yield from follow_commits()
    learn_lessons()
    if queues.waiting("receipts"):
        from ax_tui.fixes.reflect.receipts import redeem_receipts  # Rare, and slow to import.
        from ax_tui.knowledge.team.receipts import redeem_reports

        redeem_retros()
        redeem_reports()
        yield from analyse_sessions(timelines, pool)
        redeem_receipts()
        learn_lessons()
    read_records()
    notice_drift()
    yield from record_check_matches(timelines, pool)
    propose()
    promote_procedures()
    count_opportunities()
    propose_follow_ups()
    compile_hook_files()
    yield
