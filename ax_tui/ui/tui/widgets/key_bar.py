"""The footer, which closes up where there is little room, and holds still under the pointer."""

from typing import Any

from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Footer
from textual.widgets._footer import FooterKey

ROOMY = 100


class KeyBar(Footer):
    def __init__(self) -> None:
        super().__init__(show_command_palette=False)
        self._shown: list[tuple[str, str, bool]] | None = None
        self._keys: list[FooterKey] = []
        self._pane: list[str | None] = []
        self._is_held = False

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

    def on_leave(self) -> None:
        if self._is_held and not self.region.contains_point(self.app.mouse_position):
            self.refresh(recompose=True)

    def _in_their_places(self, keys: list[FooterKey]) -> list[FooterKey]:
        """Under the pointer, a key that no longer applies is dimmed, and a new one goes last."""
        was, self._pane = self._pane, [each.current for each in self.screen.query(ContentSwitcher)]
        self._is_held = self._pane == was and self.region.contains_point(self.app.mouse_position)
        if not self._is_held:
            return keys
        new = {key.action: key for key in keys}
        kept = [
            new.pop(old.action) if old.action in new else self._dimmed(old) for old in self._keys
        ]
        return [*kept, *new.values()]

    def _dimmed(self, old: FooterKey) -> FooterKey:
        key = FooterKey(old.key, old.key_display, old.description, old.action, disabled=True)
        return key.data_bind(compact=Footer.compact)

    def compose(self) -> ComposeResult:
        """A key that would be cut in two is left to the help screen."""
        room, padding = self.app.size.width, 2 if self.compact else 3
        self._keys = self._in_their_places(
            [k for k in super().compose() if isinstance(k, FooterKey)]
        )
        for widget in self._keys:
            room -= len(widget.key_display + widget.description) + padding
            if room >= -1:
                yield widget
