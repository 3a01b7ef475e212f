"""Take a model's rates from genai-prices, which is slow to import."""

from datetime import UTC, datetime, time
from decimal import Decimal

from genai_prices import Usage, calc_price
from genai_prices.types import (
    ConditionalPrice,
    ModelPrice,
    StartDateConstraint,
    TieredPrices,
    TimeOfDateConstraint,
)

from ax_tui.history.prices.rates import Rates, Tier


def rates_of(model: str) -> list[Rates]:
    """Empty for a model that the library does not know."""
    try:
        listed = calc_price(Usage(), model).model.prices
    except LookupError:
        return []
    if isinstance(listed, ModelPrice):
        listed = [ConditionalPrice(prices=listed)]
    return [_rates(each) for each in listed]


def _rates(listed: ConditionalPrice) -> Rates:
    prices, when = listed.prices, listed.constraint
    tiered = [each for each in vars(prices).values() if isinstance(each, TieredPrices)]
    starts = sorted({0, *(tier.start for each in tiered for tier in each.tiers)})
    since, hours = 0.0, None
    if isinstance(when, StartDateConstraint):
        since = datetime.combine(when.start_date, time(), UTC).timestamp()
    elif isinstance(when, TimeOfDateConstraint):
        hours = _seconds(when.start_time), _seconds(when.end_time)
    return Rates([_tier(prices, start) for start in starts], float(_total(prices)), since, hours)


def _tier(prices: ModelPrice, above: int) -> Tier:
    """Ask for one request of each kind of token, so that the library decides what a missing rate means."""
    size = above + 1
    empty, fresh = _total(prices), _total(prices, input_tokens=size)

    def rate(*kinds: str, without: Decimal = empty) -> float:
        counts = dict.fromkeys(("input_tokens", *kinds), size)
        return float((_total(prices, **counts) - without) / size)

    return Tier(
        above,
        input=rate(),
        output=rate("output_tokens", without=fresh),
        cache_read=rate("cache_read_tokens"),
        cache_write=rate("cache_write_tokens"),
        cache_write_1h=rate("cache_write_tokens", "cache_write_1h_tokens"),
    )


def _total(prices: ModelPrice, **counts: int) -> Decimal:
    return prices.calc_price(Usage(**counts))["total_price"]


def _seconds(moment: time) -> float:
    return datetime.combine(datetime(1970, 1, 2), moment, moment.tzinfo or UTC).timestamp()
