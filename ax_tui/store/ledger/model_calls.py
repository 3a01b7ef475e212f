"""Each call to a model, and what it cost."""

from peewee import fn

from ax_tui.core import clock
from ax_tui.store.ledger.models import ModelCall


def add(purpose: str, model: str, estimate: int, problem: str) -> ModelCall:
    return ModelCall.create(
        at=clock.now(),
        purpose=purpose,
        model=model,
        input_tokens=estimate,
        output_tokens=0,
        problem=problem,
    )


def spent_between(start: float, end: float) -> tuple[int, int]:
    """Calls, and input tokens."""
    totals = ModelCall.select(fn.count(ModelCall.id), fn.sum(ModelCall.input_tokens))
    calls, tokens = totals.where(ModelCall.at >= start, ModelCall.at < end).scalar(as_tuple=True)
    return calls, tokens or 0


def latest(limit: int, ignoring: list[str], model: str | None = None) -> list[ModelCall]:
    """Newest first, without those whose problem is one of `ignoring`."""
    found = ModelCall.select().where(fn.coalesce(ModelCall.problem, "").not_in(ignoring))
    if model is not None:
        found = found.where(ModelCall.model == model)
    return list(found.order_by(ModelCall.id.desc()).limit(limit))
