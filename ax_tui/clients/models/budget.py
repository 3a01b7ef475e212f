"""The daily cap, and backing off from a model that keeps failing."""

from datetime import datetime

from msgspec import Struct

from ax_tui.clients.models.backend import Unavailable
from ax_tui.core import clock, times
from ax_tui.core.config import Models
from ax_tui.store.database import ledger
from ax_tui.store.ledger import model_calls
from ax_tui.store.ledger.models import ModelCall

FAILURES_BEFORE_BACKING_OFF = 3
FIRST_PAUSE_SECONDS = 600
# Problems on record that say nothing about whether a model works.
CANCELLED = "It was cancelled."
TOO_LONG = "The prompt was too long for its context."


class Spend(Struct, frozen=True):
    calls: int
    input_tokens: int


def spent_today() -> Spend:
    midnight = datetime.fromtimestamp(clock.now()).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    return Spend(*model_calls.spent_between(midnight.timestamp(), clock.now() + clock.DAY))


def reserve(purpose: str, model: str, estimate: int, limits: Models) -> ModelCall:
    """Count a call before it is made, so that a crash or a race cannot pass the cap."""
    with ledger.writing():
        spent = spent_today()
        if spent.calls >= limits.daily_calls:
            raise Unavailable(
                f"Today's {limits.daily_calls} model calls are used up. Raise `models.daily_calls`, or wait."
            )
        if spent.input_tokens + estimate > limits.daily_input_tokens:
            raise Unavailable(
                f"This would pass today's {limits.daily_input_tokens:,} input tokens. "
                "Raise `models.daily_input_tokens`, or wait."
            )
        return model_calls.add(purpose, model, estimate, problem="It did not finish.")


def ensure_not_backing_off(model: str) -> None:
    """Each failure in a row doubles the pause, up to a day."""
    calls = model_calls.latest(12, ignoring=[CANCELLED, TOO_LONG], model=model)
    recent = [(call.at, call.problem) for call in calls]
    failures = next((n for n, (_, problem) in enumerate(recent) if problem is None), len(recent))
    if failures >= FAILURES_BEFORE_BACKING_OFF:
        at, problem = recent[0]
        until = at + min(
            clock.DAY, FIRST_PAUSE_SECONDS * 2 ** (failures - FAILURES_BEFORE_BACKING_OFF)
        )
        if at <= clock.now() < until:
            raise Unavailable(
                f"{model} keeps failing, so it is left alone until {times.local(until)}. {problem}"
            )


def last_call() -> ModelCall | None:
    """The newest that was not cancelled."""
    return next(iter(model_calls.latest(1, ignoring=[CANCELLED])), None)
