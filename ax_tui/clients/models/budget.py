"""The daily cap, and backing off from a model that keeps failing."""

from datetime import datetime

from msgspec import Struct

from ax_tui.clients.models.backend import Unavailable
from ax_tui.core import clock, times
from ax_tui.core.config import Models
from ax_tui.store.database import ledger
from ax_tui.store.ledger import ModelCall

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
    sql = "SELECT count(*), coalesce(sum(input_tokens), 0) FROM model_call WHERE at >= ? AND at < ?"
    return Spend(*ledger.rows(sql, midnight.timestamp(), clock.now() + clock.DAY).fetchone())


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
        return ModelCall.create(
            at=clock.now(),
            purpose=purpose,
            model=model,
            input_tokens=estimate,
            output_tokens=0,
            problem="It did not finish.",
        )


def ensure_not_backing_off(model: str) -> None:
    """Each failure in a row doubles the pause, up to a day."""
    calls = ledger.rows(
        "SELECT at, problem FROM model_call WHERE model = ? AND coalesce(problem, '') NOT IN (?, ?) "
        "ORDER BY id DESC LIMIT 12",
        model,
        CANCELLED,
        TOO_LONG,
    )
    recent = calls.fetchall()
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
    ended = ModelCall.select().where(ModelCall.problem.is_null() | (ModelCall.problem != CANCELLED))
    call: ModelCall | None = ended.order_by(ModelCall.id.desc()).first()
    return call
