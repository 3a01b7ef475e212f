"""Spend and tolls in words. What has no known price is never shown as free."""

from ax_tui.core.text import compact, count, dollars
from ax_tui.core.tolls import Toll
from ax_tui.history.queries.costs import Spend


def spend_words(spend: Spend) -> str:
    """Such as "$1.20" or "$1.20 + 40k unpriced tokens". Empty if there were no tokens."""
    return _price(spend.dollars, spend.unpriced_tokens)


def toll_words(toll: Toll) -> str:
    """Such as "about $1.20, 9 model calls, 4 min and 1 intervention". Empty if nothing was measured."""
    parts = [
        _price(toll.dollars, toll.unpriced_tokens),
        count(toll.model_calls, "model call") if toll.model_calls else "",
        duration(toll.minutes),
        count(toll.interventions, "intervention") if toll.interventions else "",
    ]
    *most, last = [part for part in parts if part] or [""]
    words = f"{', '.join(most)} and {last}" if most else last
    return f"about {words}" if parts[0] and not words.startswith("<") else words


def _price(amount: float, unpriced_tokens: int) -> str:
    priced = [dollars(amount)] if amount else []
    unpriced = [f"{compact(unpriced_tokens)} unpriced tokens"] if unpriced_tokens else []
    return " + ".join(priced + unpriced)


def duration(minutes: float) -> str:
    if minutes >= 90:
        return f"{minutes / 60:.1f} h"
    return f"{minutes:.0f} min" if minutes >= 1 else ""
