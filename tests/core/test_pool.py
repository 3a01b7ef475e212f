"""The pool by itself. A worker cannot import the tests, so tasks are expressions for `eval`."""

import os
import sys
from functools import partial
from itertools import count, islice, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ax_tui.core.pool import MOST_WORKERS, TASKS_EACH, Pool, in_groups, workers_for

PID = "__import__('os').getpid()"
NUMBERS = range(30)


def in_a_worker(expression, otherwise):
    return f"{expression} if {PID} != {os.getpid()} else {otherwise}"


def evaluated(expressions, size=1, **options):
    with Pool(size, **options) as pool:
        pool.start()
        return list(pool.map(eval, expressions))


@pytest.mark.parametrize("size", [0, 1, 3])
def test_results_come_in_order_and_every_worker_gives_some(workers, size):
    numbers, pids = zip(*evaluated([f"{n}, {PID}" for n in NUMBERS], size), strict=True)
    assert list(numbers) == list(NUMBERS)
    assert set(pids) - {os.getpid()} == {each.pid for each in workers.started}
    assert (len(workers.started), workers.running) == (size, [])


def test_no_worker_runs_until_the_pool_is_started_and_starting_again_adds_none(workers):
    with Pool(2) as pool:
        assert (list(pool.map(eval, [PID])), workers.started) == ([os.getpid()], [])
        pool.start()
        pool.start()
        assert (list(pool.map(eval, [])), len(workers.started)) == ([], 2)


def test_a_worker_is_prepared_before_its_first_task(world, workers):
    tasks = ["__import__('os').getcwd()"]
    assert evaluated(tasks, prepare=partial(os.chdir, world.root)) == [str(world.root)]
    assert Path.cwd() == world.home


def test_tasks_and_results_larger_than_a_pipe_do_not_block_each_other(workers):
    texts = [str(n) * (1 << 20) for n in range(10)]
    with Pool(1) as pool:
        pool.start()
        assert list(pool.map(str, texts)) == texts
    assert workers.results > 1 and not workers.failures


@pytest.mark.parametrize("size", [0, 2])
def test_only_a_few_tasks_are_taken_ahead_of_their_results(workers, size):
    endless, taken = count(), []
    with Pool(size) as pool:
        pool.start()
        results = pool.map(abs, (taken.append(n) or n for n in endless))
        ahead = [len(taken) - done for done in islice(results, 300)]
    assert size < max(ahead) <= TASKS_EACH * (size + 2)


def test_a_map_that_was_left_does_not_mix_its_results_into_the_next(workers):
    with Pool(1) as pool:
        pool.start()
        first = pool.map(abs, NUMBERS)
        assert next(first) == 0
        assert list(pool.map(str, NUMBERS)) == list(map(str, NUMBERS))
        assert list(first) == list(NUMBERS[1:])


@pytest.mark.parametrize("moment", [1, 2, 4, 5, 6, 8])
def test_a_killed_worker_loses_nothing(workers, moment):
    messages, kills = count(1), []
    workers.on_message = lambda: next(messages) == moment and kills.append(workers.kill_one())
    assert (evaluated(map(str, NUMBERS)), kills) == (list(NUMBERS), [True])


@pytest.mark.parametrize(
    "trouble",
    [
        "1 / 0",
        "(lambda: 'cannot be pickled')",
        "__import__('sys').exit()",
        # As Ctrl+C does, though a shell has its background jobs ignore that signal.
        "__import__('signal').default_int_handler(2, None)",
        # It dies part of the way through a result.
        "(__import__('os').write(0, b'\\0\\0\\1\\0cut'), __import__('os')._exit(0))",
    ],
)
def test_a_task_that_fails_only_in_a_worker_is_done_here(workers, capfd, trouble):
    tasks = [in_a_worker(trouble, n) if n == 1 else str(n) for n in NUMBERS]
    assert (evaluated(tasks), workers.failures) == (list(NUMBERS), 1)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("size", [0, 1])
def test_a_task_s_own_error_is_raised_here_and_ends_the_workers(workers, size):
    with pytest.raises(ZeroDivisionError):
        evaluated(["1", "1 / 0", "3"], size)
    assert (len(workers.started), workers.running) == (size, [])


def test_what_a_task_prints_reaches_neither_the_results_nor_the_terminal(workers, capfd):
    assert evaluated([in_a_worker("print('noise', flush=True)", 0), "2"]) == [None, 2]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("script", [None, "exit 1"], ids=["is missing", "ends at once"])
def test_all_is_done_here_if_the_interpreter(world, workers, monkeypatch, script):
    program = world.root / "python"
    if script:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    assert evaluated([PID] * 20, 2) == [os.getpid()] * 20


def test_modules_in_the_current_folder_are_not_run(world, workers):
    for name in ("pickle", "queue", "threading", "sitecustomize", "ax_tui"):
        (world.home / f"{name}.py").write_text("open('was run', 'w')\n")
    assert evaluated([PID]) == [workers.started[0].pid]
    assert not (world.home / "was run").exists()


@pytest.mark.parametrize(
    ("cores", "spare", "wanted"),
    [(1, 0, 0), (1, 1, 0), (2, 0, 1), (2, 1, 0), (4, 1, 2), (64, 1, MOST_WORKERS)],
)
def test_workers_are_counted_from_the_cores_that_may_be_used(monkeypatch, cores, spare, wanted):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(cores), raising=False)
    assert workers_for(spare) == wanted
    monkeypatch.delattr(os, "sched_getaffinity")
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert workers_for(spare) == wanted


@given(st.lists(st.integers(0, 15)))
def test_groups_keep_the_order_and_are_as_full_as_they_may_be(weights):
    groups = list(in_groups(weights, int, 10))
    assert [each for group in groups for each in group] == weights
    assert all(len(group) == 1 or sum(group) <= 10 for group in groups) and all(groups)
    assert all(sum(group) + later[0] > 10 for group, later in pairwise(groups))
