"""A modal screen with a heading, a body and its own keys."""

from collections.abc import Iterable
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from ax_tui.display.text import Paragraph, line
from ax_tui.tui.widgets.key_bar import KeyBar
from ax_tui.tui.widgets.reader import Reader

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    """Answers None when it is closed without a yes."""

    AUTO_FOCUS = "RowList, Reader, Input, TextArea"
    BINDINGS = [Binding("escape,q", "dismiss", "Close", id="dialog.close")]

    def __init__(self, heading: str, paragraphs: Iterable[Paragraph], classes: str = "") -> None:
        super().__init__(classes=classes)
        self._heading, self._paragraphs = heading, paragraphs

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = Content(self._heading)
            yield self.body()
            yield KeyBar()

    def body(self) -> Widget:
        return Reader(self._paragraphs)


class ErrorDialog(Dialog[None]):
    BINDINGS = [Binding("enter", "dismiss", show=False)]

    def __init__(self, *errors: object) -> None:
        super().__init__("That did not work", [line(str(each)) for each in errors], "-error")
