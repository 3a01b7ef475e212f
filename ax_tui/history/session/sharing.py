"""Hand out the sessions in a queue as tasks for a pool."""

from collections.abc import Iterator

from ax_tui.core.pool import Pool, in_groups
from ax_tui.store.graph import queues

TURNS_WORTH_WORKERS = 30_000
TASK_TURNS = 1_200
# What any session costs, however short, in turns.
_OVERHEAD = 15


def tasks_in(stage: queues.Stage, pool: Pool) -> Iterator[list[int]]:
    """Starts the pool's workers if there is enough to do."""
    waiting = [(number, turns + _OVERHEAD) for number, turns in queues.waiting_turns(stage)]
    if len(waiting) > 1 and sum(turns for _, turns in waiting) >= TURNS_WORTH_WORKERS:
        pool.start()
    for group in in_groups(waiting, lambda session: session[1], TASK_TURNS):
        yield [number for number, _ in group]
