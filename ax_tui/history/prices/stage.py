"""The stage that prices the replies of each changed session."""

from importlib.util import find_spec
from pathlib import Path

import msgspec

from ax_tui.history.prices.rates import Rates, price
from ax_tui.store.database import graph
from ax_tui.store.graph import queues, usage


def price_replies() -> None:
    """The price list is loaded only for a model that is new here, or after the list has changed."""
    usage.reprice_on_new_list(_list_version())
    for numbers in queues.batches("prices"):
        replies = usage.unpriced(numbers)
        rates = {model: _rates_of(model) for model in {reply.model for reply in replies}}
        priced = ((price(reply, rates[reply.model]), reply) for reply in replies)
        with graph.writing():
            usage.set_prices((now, reply.key) for now, reply in priced if now is not None)
            queues.done("prices", numbers)


def _rates_of(model: str) -> list[Rates]:
    if (stored := usage.rates_of(model)) is not None:
        return msgspec.json.decode(stored, type=list[Rates])
    from ax_tui.history.prices import price_list

    rates = price_list.rates_of(model)
    usage.save_rates(model, rates)
    return rates


def _list_version() -> str:
    """From the name of its installed record, as `importlib.metadata` is itself slow to import."""
    spec = find_spec("genai_prices")
    packages = Path((spec and spec.origin) or "").parent.parent
    return " ".join(sorted(path.name for path in packages.glob("genai_prices-*")))
