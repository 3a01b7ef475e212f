"""A model's rates in a form that can be stored, and the price of one reply at them."""

from msgspec import Struct

from ax_tui.core.clock import DAY
from ax_tui.store.graph.usage import Reply


class Tier(Struct, frozen=True):
    """Dollars a token, for the whole of a request whose context is longer than `above`."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float


class Rates(Struct, frozen=True):
    """They apply from `since`, and between two `hours`, which are seconds into the UTC day."""

    tiers: list[Tier]
    per_request: float
    since: float = 0
    hours: tuple[float, float] | None = None

    def apply_at(self, at: float) -> bool:
        if self.hours:
            start, end = self.hours
            return (at - start) % DAY < (end - start) % DAY
        return at >= self.since


def price(reply: Reply, history: list[Rates]) -> float | None:
    """None for a model that has no rates. Of those that apply, the last listed wins."""
    if not history:
        return None
    rates = next((each for each in reversed(history) if each.apply_at(reply.at)), history[0])
    context = reply.input + reply.cache_read + reply.cache_write
    tier = next((each for each in reversed(rates.tiers) if context > each.above), rates.tiers[0])
    return (
        rates.per_request
        + reply.input * tier.input
        + reply.output * tier.output
        + reply.cache_read * tier.cache_read
        + (reply.cache_write - reply.cache_write_1h) * tier.cache_write
        + reply.cache_write_1h * tier.cache_write_1h
    )
