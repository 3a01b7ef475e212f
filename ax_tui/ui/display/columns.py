"""The columns that several lists share, so that a number reads the same in each."""

from rich.text import Text

from ax_tui.core.text import compact, dollars
from ax_tui.core.tolls import Toll
from ax_tui.ui.display.text import column


def sessions_column(sessions: int, style: str = "dim") -> Text:
    """Independent sessions: a family counts once."""
    return column(f"{compact(sessions):>3} session{'s' * (sessions != 1)}", 12, style)


def toll_column(toll: Toll) -> Text:
    """Blank where nothing was priced, as that is not the same as free."""
    return column(f"~{dollars(toll.dollars)}" if toll.dollars else "", 7, "", right=True)
