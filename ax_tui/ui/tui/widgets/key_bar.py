"""The footer, which closes up where there is little room."""

from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Footer

ROOMY = 100


class KeyBar(Footer):
    def __init__(self) -> None:
        super().__init__(show_command_palette=False)
        self._shown: list[tuple[str, str, bool]] | None = None

    def bindings_changed(self, screen: Screen[Any]) -> None:
        """Building the footer again costs more than all the rest of a key press."""
        if self._shown and screen is not self.app.screen:  # It stays as it is behind a dialog.
            return
        active = screen.active_bindings.items()
        shown = [
            (key, each.binding.description, each.enabled)
            for key, each in active
            if each.binding.show
        ]
        if shown != self._shown:
            self._shown = shown
            super().bindings_changed(screen)

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        self.compact = self.app.size.width < ROOMY

    def compose(self) -> ComposeResult:
        """A key that would be cut in two is left to the help screen."""
        room, padding = self.app.size.width, 2 if self.compact else 3
        for widget in super().compose():
            room -= (
                len(getattr(widget, "key_display", "") + getattr(widget, "description", ""))
                + padding
            )
            if room >= -1:
                yield widget
