"""A modal screen with a heading, a body and its own keys."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from ax_tui.store import database
from ax_tui.ui.display.text import Paragraph, line
from ax_tui.ui.tui.widgets.key_bar import KeyBar
from ax_tui.ui.tui.widgets.reader import Reader

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    """Answers None when it is closed without a yes."""

    AUTO_FOCUS = "RowList, Reader, Input, TextArea"
    BINDINGS = [Binding("escape,q", "dismiss", "Close", id="dialog.close")]

    def __init__(
        self,
        heading: str,
        paragraphs: Iterable[Paragraph],
        classes: str = "",
        words: Sequence[str] = (),
    ) -> None:
        super().__init__(classes=classes)
        self._heading, self._paragraphs, self._words = heading, paragraphs, words

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = Content(self._heading)
            yield self.body()
            yield KeyBar()

    def body(self) -> Widget:
        return Reader(self._paragraphs, self._words)


class ErrorDialog(Dialog[None]):
    BINDINGS = [Binding("enter", "dismiss", show=False)]

    def __init__(self, *errors: object) -> None:
        super().__init__("That did not work", [line(str(error)) for error in errors], "-error")


class FormDialog(Dialog[None]):
    """It stays open, with what was typed, until that has been saved."""

    BINDINGS = [Binding("ctrl+s", "save", "Save", id="edit.save")]

    def __init__(self, heading: str) -> None:
        super().__init__(heading, ())
        self._is_typed_in = False

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" and self._is_typed_in:
            event.stop()
            self._is_typed_in = False
            self.query_one(
                Vertical
            ).border_subtitle = "Press escape again to discard what you typed"

    def on_text_area_changed(self) -> None:
        self._typed_in()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.has_focus and event.value:
            self._typed_in()

    def _typed_in(self) -> None:
        self._is_typed_in = True
        self.query_one(Vertical).border_subtitle = ""

    def save(self) -> None:
        raise NotImplementedError

    def action_save(self) -> None:
        try:
            self.save()
        except database.EXPECTED as error:
            self.app.push_screen(ErrorDialog(error))
        else:
            self.dismiss()
