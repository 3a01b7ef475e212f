"""Hand out the sessions in a queue as tasks, each of which is saved in one transaction."""

from collections.abc import Callable, Iterator
from operator import itemgetter

from ax_tui.core.pool import Item, Pool, in_groups
from ax_tui.store.graph import queues

TURNS_WORTH_WORKERS = 30_000
TASK_TURNS = 1_200
# In a large graph each commit rewrites pages all over its indexes, so a large load gets larger tasks.
LARGEST_TASK = 6_000
_TASKS_WANTED = 100
# What any session costs, however short, in turns.
_OVERHEAD = 15


def tasks_in(stage: queues.Stage, pool: Pool) -> Iterator[list[int]]:
    """Starts the pool's workers if there is enough to do."""
    waiting = queues.waiting_turns(stage)
    if len(waiting) > 1 and _weight(waiting, itemgetter(1)) >= TURNS_WORTH_WORKERS:
        pool.start()
    for group in in_tasks(waiting, itemgetter(1)):
        yield [number for number, _ in group]


def in_tasks(sessions: list[Item], turns_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    size = min(LARGEST_TASK, max(TASK_TURNS, _weight(sessions, turns_of) // _TASKS_WANTED))
    return in_groups(sessions, lambda session: turns_of(session) + _OVERHEAD, size)


def _weight(sessions: list[Item], turns_of: Callable[[Item], int]) -> int:
    return sum(map(turns_of, sessions)) + _OVERHEAD * len(sessions)
