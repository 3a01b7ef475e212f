"""The footer, which closes up where there is little room."""

from textual.widgets import Footer

ROOMY = 100


class KeyBar(Footer):
    def __init__(self) -> None:
        super().__init__(show_command_palette=False)

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        self.compact = self.app.size.width < ROOMY
