"""Text that acts when it is clicked, and double-clicks that act only once."""

from typing import Any

from rich.style import Style
from textual import events
from textual.errors import NoWidget
from textual.screen import Screen
from textual.widgets import Footer

_ACTION = "action"
# A hand moves a little between the two presses.
SLACK_CELLS = 2


def on_click(action: str) -> Style:
    """For text in a Reader. The action is its screen's."""
    return Style.from_meta({_ACTION: action})


def action_of(style: Style) -> str:
    return str(style.meta.get(_ACTION, ""))


class DoubleClicks:
    """After the first press on a control, the second would land on the next row or dialog."""

    def __init__(self) -> None:
        self._press: events.MouseDown | None = None
        self._is_dropping = False

    def is_surplus(self, event: events.InputEvent, screen: Screen[Any]) -> bool:
        if isinstance(event, events.MouseDown):
            first = self._press
            self._is_dropping = (
                first is not None
                and event.time - first.time <= screen.app.CLICK_CHAIN_TIME_THRESHOLD
                and first.y == event.y
                and abs(first.x - event.x) <= SLACK_CELLS
            )
            self._press = event if self._is_dropping or _is_on_a_control(event, screen) else None
        return self._is_dropping and isinstance(event, events.MouseDown | events.MouseUp)


def _is_on_a_control(event: events.MouseDown, screen: Screen[Any]) -> bool:
    try:
        widget, _ = screen.get_widget_at(event.x, event.y)
    except NoWidget:
        return False
    return (
        isinstance(widget.parent, Footer)
        or screen.has_class("-choice")
        or bool(action_of(screen.get_style_at(event.x, event.y)))
    )
