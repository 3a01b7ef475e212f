"""Share a large load with worker processes, and get the same results in the same order as without.

Workers only read and compute, so whatever one fails to return is simply done here. `concurrent.futures`
does not fit: its workers outlive a killed parent, and stall on the GIL while the parent works too.
"""

import contextlib
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Self, TypeVar

# One writer cannot keep up with more.
MOST_WORKERS = 4
# Enough that a worker need not wait while this process is busy with a task of its own.
TASKS_EACH = 4

Item = TypeVar("Item")
Result = TypeVar("Result")


def workers_for(spare_cores: int) -> int:
    """One for each core, apart from this process's and those to be left free."""
    allowed = getattr(os, "sched_getaffinity", None)
    cores = len(allowed(0)) if allowed else os.cpu_count() or 1
    return max(0, min(MOST_WORKERS, cores - 1 - spare_cores))


def in_groups(
    items: Iterable[Item], weigh: Callable[[Item], int], most: int
) -> Iterator[list[Item]]:
    """In order. An item that is too heavy for any group is one by itself."""
    group: list[Item] = []
    weight = 0
    for item in items:
        weight += (own := weigh(item))
        if group and weight > most:
            yield group
            group, weight = [], own
        group.append(item)
    if group:
        yield group


class _Task:
    def __init__(self, call: Callable[[], Any]) -> None:
        self.call, self.is_done = call, False
        self.result: Any = None
        self.worker: _Worker | None = None

    def run_here(self) -> None:
        self.result, self.is_done = self.call(), True


class _Worker:
    """A fresh interpreter on every system, since a forked one would share SQLite's connections."""

    def __init__(self) -> None:
        import subprocess
        from multiprocessing import Pipe

        self.tasks: deque[_Task] = deque()
        self.connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "ax_tui.core.pool_worker"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    @property
    def has_room(self) -> bool:
        return not self.connection.closed and len(self.tasks) < TASKS_EACH

    def give(self, task: _Task) -> None:
        task.worker = self
        self.tasks.append(task)
        try:
            self.connection.send(task.call)
        except OSError:
            self.stop()

    def collect(self, wait: bool = False) -> None:
        """Take the results that are ready. With `wait`, at least one, unless the worker has died."""
        try:
            while self.tasks and (wait or self.connection.poll()):
                result, task = self.connection.recv(), self.tasks.popleft()
                task.result, task.is_done, wait = result, True, False
        except (EOFError, OSError):
            self.stop()

    def stop(self) -> None:
        self.connection.close()
        self._process.kill()
        self._process.wait()
        while self.tasks:
            self.tasks.pop().worker = None


class Pool:
    """Until it is started, all is done in this process. A worker calls `prepare` before its tasks."""

    def __init__(self, size: int = 0, prepare: Callable[[], object] = object) -> None:
        self._size, self._prepare = size, prepare
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()

    def start(self) -> None:
        with contextlib.suppress(OSError):  # The system may allow no more processes.
            while len(self._workers) < self._size:
                self._workers.append(worker := _Worker())
                worker.give(_Task(self._prepare))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Rather than wait for a worker, this process does a later task. Only a few are ever held."""
        upcoming = (_Task(partial(function, item)) for item in items)
        held: deque[_Task] = deque()
        most_held = TASKS_EACH * (len(self._workers) + 2)
        while True:
            for worker in self._workers:
                worker.collect()
            while len(held) < most_held and (free := self._least_busy()):
                if not (task := next(upcoming, None)):
                    break
                free.give(task)
                held.append(task)
            if held and held[0].is_done:
                yield held.popleft().result
            elif held and not held[0].worker:
                held[0].run_here()
            elif len(held) < most_held and (task := next(upcoming, None)):
                task.run_here()
                held.append(task)
            elif held and held[0].worker:
                held[0].worker.collect(wait=True)
            else:
                return

    def _least_busy(self) -> _Worker | None:
        free = (worker for worker in self._workers if worker.has_room)
        return min(free, key=lambda worker: len(worker.tasks), default=None)
