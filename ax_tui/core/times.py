"""Times as JSON carries them, as the screen shows them, and as people type them."""

import re
from datetime import UTC, datetime

from ax_tui.core import clock
from ax_tui.core.errors import UsageError


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def local(at: float) -> str:
    return datetime.fromtimestamp(at).strftime("%Y-%m-%d %H:%M")


def local_date(at: float) -> str:
    return datetime.fromtimestamp(at).strftime("%Y-%m-%d")


def brief(at: float) -> str:
    """For narrow lists: the time within this year, and else the date."""
    moment = datetime.fromtimestamp(at)
    this_year = moment.year == datetime.fromtimestamp(clock.now()).year
    return moment.strftime("%b %d %H:%M" if this_year else "%Y-%m-%d")


def brief_date(at: float) -> str:
    return brief(at).rpartition(" ")[0] or local_date(at)


def parse_since(text: str) -> float:
    """`7` or `7d` for days back, or an ISO date or time."""
    if days := re.fullmatch(r"(\d{1,5})d?", text.strip(), re.IGNORECASE):
        return clock.now() - int(days[1]) * clock.DAY
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise UsageError(
            f"Cannot read {text!r} as a time. Give days back (7 or 7d) or a date (2026-03-01)."
        ) from None


def parse_span(text: str) -> tuple[float, float]:
    """A local day from its start to its end, or a single moment."""
    days_back = {"today": 0, "yesterday": 1}.get(text.strip().lower())
    if days_back is not None:
        text = local_date(clock.now() - days_back * clock.DAY)
    start = parse_since(text)
    return start, start + (
        clock.DAY - 0.001 if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text.strip()) else 0
    )
