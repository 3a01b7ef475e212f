"""Search for a better instruction, and keep it only if it wins on cases that the search never saw."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from importlib.util import find_spec
from statistics import fmean
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from ax_tui.clients.models.asking import backend_named
from ax_tui.clients.models.budget import spent_today
from ax_tui.clients.models.choosing import why_no_model
from ax_tui.core import config
from ax_tui.core.entry_bodies import Checkpoint
from ax_tui.core.errors import AxError, UsageError, how_to_add_extra
from ax_tui.core.locks import lock
from ax_tui.knowledge.advisor import checkpoints, traces
from ax_tui.knowledge.advisor.cases import HELD_OUT_EVERY, Case, split_cases
from ax_tui.store.database import ledger
from ax_tui.store.diary import writing

if TYPE_CHECKING:
    from ax_tui.knowledge.advisor.gepa_adapter import GepaAdapter

MIN_HELD_OUT = 2
MINIBATCH = 3
# Two instructions on the held-out cases and on one minibatch, and one call to the teacher.
MIN_CALLS = 2 * MIN_HELD_OUT + 2 * MINIBATCH + 1
DEFAULT_CALLS = 60
MIN_GAIN = 0.02
SEARCH_SHARE_OF_TIME = 0.7
Report = Callable[[int, int, str], None]


class Outcome(Struct):
    """The scores are on the `held_out` cases, and None if there was nothing to compare.

    It was `interrupted` if a failure, the time limit or a cancellation left no result.
    """

    version: int
    held_out: int
    training: int
    kept: bool = False
    interrupted: bool = False
    current_score: float | None = None
    candidate_score: float | None = None
    candidates: int = 0
    calls: int = 0
    reason: str = ""


def optimize(
    budget: int | None = None,
    teacher: str = "",
    report: Report = lambda done, total, doing: None,
    cancel: threading.Event | None = None,
) -> Outcome:
    """`budget` is in model calls, the student's and the teacher's together."""
    training, held_out = split_cases()
    _ensure_possible(training, held_out, teacher)
    from ax_tui.knowledge.advisor.gepa_adapter import GepaAdapter

    calls, seconds = _calls_allowed(budget), config.load().models.optimize_seconds
    held_out = held_out[: max(MIN_HELD_OUT, calls // 6)]
    for_search = calls - 2 * len(held_out)
    training = training[: max(MINIBATCH, (for_search - 1) // 3)]
    adapter = GepaAdapter(
        backend_named(traces.student() or teacher),
        backend_named(traces.teacher(teacher)),
        cancel or threading.Event(),
        lambda done, doing: report(done, calls, doing),
    )
    with lock("optimize", wait=False) as held:
        if not held:
            raise AxError("Another optimisation is running. Wait for it to end.")
        saved, started = checkpoints.current(), time.monotonic()
        outcome = Outcome(saved.checkpoint.version, len(held_out), len(training))
        adapter.allow(for_search, started + seconds * SEARCH_SHARE_OF_TIME)
        best = _search(adapter, saved.checkpoint.instruction, training)
        if best == saved.checkpoint.instruction:
            outcome.reason = f"No new instruction did better in training. {adapter.halt}".strip()
        else:
            adapter.allow(calls, started + seconds)
            _judge(best, saved, adapter, training, held_out, outcome)
        outcome.candidates, outcome.calls = len(adapter.proposed), adapter.calls
        outcome.interrupted = outcome.candidate_score is None and adapter.has_failed
    return outcome


def _ensure_possible(training: list[Case], held_out: list[Case], teacher: str) -> None:
    if len(held_out) < MIN_HELD_OUT or len(training) < MINIBATCH:
        raise AxError(
            f"Too few traces: it takes {MIN_HELD_OUT * HELD_OUT_EVERY} different questions, each scored "
            f"{traces.GOOD_SCORE} or more, or corrected in a comment. "
            f"There are {len(training)} to train on and {len(held_out)} to hold out. Ask and score some more."
        )
    if not (traces.student() or teacher):
        raise AxError(why_no_model("models.student"))
    if not find_spec("gepa"):
        raise AxError(how_to_add_extra("optimize"))


def _calls_allowed(budget: int | None) -> int:
    if budget is not None and budget < MIN_CALLS:
        raise UsageError(f"The budget is in model calls, and it takes at least {MIN_CALLS}.")
    left = config.load().models.daily_calls - spent_today().calls
    if left < MIN_CALLS:
        raise AxError(
            f"It takes at least {MIN_CALLS} model calls, and today's cap leaves {max(0, left)}. "
            "Raise `models.daily_calls`, or wait."
        )
    return min(left, budget or DEFAULT_CALLS)


def _search(adapter: GepaAdapter, instruction: str, training: list[Case]) -> str:
    import gepa.api

    from ax_tui.knowledge.advisor.gepa_adapter import COMPONENT

    untyped: Any = adapter  # gepa's protocol has optional members, which a type cannot say.
    result: Any = gepa.api.optimize(
        {COMPONENT: instruction},
        training,
        adapter=untyped,
        reflection_minibatch_size=MINIBATCH,
        # Answers are remembered, so this bounds the rounds that call no model.
        max_metric_calls=10 * adapter.allowed_calls,
        stop_callbacks=lambda gepa_state: bool(adapter.halt),
        logger=adapter,
    )
    best: str = result.candidates[result.best_idx][COMPONENT]
    return best


def _judge(
    best: str,
    saved: checkpoints.Saved,
    adapter: GepaAdapter,
    training: list[Case],
    held_out: list[Case],
    outcome: Outcome,
) -> None:
    before, after = (
        round(
            fmean(
                case.mark(adapter.answer(text, case, "Comparing on held-out cases"))
                for case in held_out
            ),
            3,
        )
        for text in (saved.checkpoint.instruction, best)
    )
    if adapter.halt or adapter.cancel.is_set():
        outcome.reason = (
            f"The comparison was not finished, so nothing changed. {adapter.halt}".strip()
        )
        return
    outcome.current_score, outcome.candidate_score = before, after
    scores = f"{after:.2f} against {before:.2f} on {len(held_out)} held-out cases"
    with ledger.writing():
        if after < before + MIN_GAIN:
            outcome.reason = f"The best new instruction was refused: it scored {scores}."
        elif checkpoints.current().id != saved.id:
            outcome.reason = "The checkpoint was changed meanwhile, so nothing was kept."
        else:
            kept = Checkpoint(outcome.version + 1, best, after, before, len(held_out))
            behind = [entry for case in training for entry in case.entries]
            writing.write(kept, "agent", derived_from=behind, supersedes=saved.id)
            outcome.kept, outcome.version = True, kept.version
            outcome.reason = f"Version {kept.version} is now in use: it scored {scores}."
