"""What every pane shares: a filter, a list, a preview that follows the cursor, and an empty state."""

import asyncio
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import ClassVar

from rich.text import Text
from textual import getters, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from ax_tui.core.text import plain
from ax_tui.history.queries.scope import Scope, known_scope_here
from ax_tui.store.database import EXPECTED
from ax_tui.store.graph import sessions
from ax_tui.ui.display.text import Paragraph, with_code, without_ticks
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.errors import in_words
from ax_tui.ui.tui.messages import CountsChanged, Failed
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.preferences import with_keys
from ax_tui.ui.tui.screens.project import ProjectScreen
from ax_tui.ui.tui.widgets.reader import Reader
from ax_tui.ui.tui.widgets.row_list import Row, RowList

PARAGRAPHS_AHEAD = 120
MANY_ROWS = 1_000
# While a key is held down, only the row on which it stops is worth describing.
PREVIEW_DELAY = 0.05


class Pane(Page):
    """A subclass says what the rows are. `find` and `describe` run in a thread.

    One that `STARTS_HERE` opens on the current repository, where ax knows it.
    """

    TITLE: ClassVar[str]
    STARTS_HERE: ClassVar[bool] = False
    scope: Scope
    BINDINGS = [
        Binding(
            "enter,l,right",
            "read",
            "Read",
            show=False,
            id="pane.read",
            tooltip="Move into the preview",
        ),
        Binding(
            "escape,h,left",
            "back",
            "Back",
            id="pane.back",
            tooltip="Back to the list, or clear the filter",
        ),
        Binding(
            "ctrl+d,J",
            "page(1)",
            "Preview down",
            show=False,
            id="pane.page_down",
            tooltip="Scroll the preview down",
        ),
        Binding(
            "ctrl+u,K",
            "page(-1)",
            "Preview up",
            show=False,
            id="pane.page_up",
            tooltip="Scroll the preview up",
        ),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
    ]

    rows = getters.query_one(RowList)
    reader = getters.query_one(Reader)
    filter_box = getters.query_one(Input)
    empty = getters.query_one(".empty", Static)

    def __init__(self, name: str, is_filling: bool) -> None:
        super().__init__(name, is_filling)
        self.scope = known_scope_here() if self.STARTS_HERE else Scope()
        self._previewed: str | None = None

    def find(self, matching: str) -> list[str]:
        raise NotImplementedError

    def find_first(self, matching: str) -> list[str]:
        """Enough to fill the screen at once, where finding them all takes a while."""
        return self.find(matching)

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        raise NotImplementedError

    def describe(self, key: str) -> Iterable[Paragraph]:
        raise NotImplementedError

    def when_empty(self) -> str:
        raise NotImplementedError

    def _fetch_or_explain(self, keys: list[str]) -> dict[str, Row]:
        """This runs while the list is drawn, where an error would end the app."""
        try:
            return self.fetch(keys)
        except EXPECTED as error:
            self.post_message(Failed(in_words(error)))
            return dict.fromkeys(keys, Row(Text("Cannot be read", "red"), Text()))

    def compose(self) -> ComposeResult:
        yield Input(placeholder=f"Filter {self.TITLE.lower()}", compact=True, select_on_focus=False)
        with Horizontal():
            yield RowList(self._fetch_or_explain)
            yield Reader()
        yield Static(classes="empty")

    @work(exclusive=True, group="rows", exit_on_error=False)
    async def reload(self, *, from_top: bool = False) -> None:
        matching = self.filter_box.value
        keys = await in_thread(lambda: self.find(matching))
        self._show(keys, next(iter(keys), None) if from_top else self.rows.current)

    def enter(self, key: str | None = None) -> None:
        if key:
            self._clear_filter()
            self.reveal(key)
        self.screen.set_focus(self.rows)
        matching = self.filter_box.value
        if key or len(self.rows.keys) < MANY_ROWS:
            is_new = not (key or self.rows.keys)
            self._show(
                self.find_first(matching) if is_new else self.find(matching),
                key or self.rows.current,
            )
        self.reload()

    def reveal(self, key: str) -> None:
        """Widen whatever would keep this row out of the list."""
        if self.scope.repository is not None and key not in self.find(""):
            self.scope = Scope()
            self.post_message(CountsChanged())

    def reload_now(self, select: str | None = None) -> None:
        """After a decision, so that the next key press cannot act on a row that has gone."""
        self.workers.cancel_group(self, "rows")
        self._show(self.find(self.filter_box.value), select or self.rows.current)

    def _show(self, keys: list[str], select: str | None) -> None:
        self.rows.show(keys, select)
        self.set_class(not keys, "-empty")
        if self.filter_box.value:
            message = (
                f"Nothing matches “{self.filter_box.value}”. Press escape to clear the filter."
            )
        else:
            message = (
                ""
                if keys
                else "Reading your transcripts…"
                if self.is_filling
                else with_keys(self.when_empty())
            )
        self.empty.update(without_ticks(with_code(message)))
        self.show_title()
        self.refresh_bindings()
        self.show_preview()

    def show_title(self) -> None:
        where = os.path.basename(self.scope.path) if self.scope.path else ""
        self.rows.border_title = Content(
            plain(f"{self.list_title()} in {where}" if where else self.list_title())
        )

    def position(self) -> str:
        total = len(self.rows.keys)
        return f"{self.rows.cursor + 1:,} of {total:,}" if total else ""

    def list_title(self) -> str:
        return self.TITLE

    @work(exclusive=True, group="preview", exit_on_error=False)
    async def show_preview(self, delay: float = 0) -> None:
        await asyncio.sleep(delay)
        key, self.rows.border_subtitle = self.rows.current, self.position()
        paragraphs = await in_thread(lambda: self._start_describing(key)) if key else iter(())
        self.reader.show(paragraphs, keep_position=key == self._previewed)
        self._previewed = key
        self.previewed(key)

    def previewed(self, key: str | None) -> None:
        self.refresh_bindings()

    def _start_describing(self, key: str) -> Iterator[Paragraph]:
        paragraphs = iter(self.describe(key))
        return chain(list(islice(paragraphs, PARAGRAPHS_AHEAD)), paragraphs)

    def on_row_list_cursor_moved(self) -> None:
        self.show_preview(PREVIEW_DELAY)

    def on_input_changed(self) -> None:
        self.reload(from_top=True)

    def on_input_submitted(self) -> None:
        self.set_class(bool(self.filter_box.value), "-filtering")
        self.rows.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "filter":
            return not self.filter_box.has_focus and bool(self.rows.keys or self.filter_box.value)
        if action == "choose_project":
            return sessions.has_any() and not self.filter_box.has_focus
        if action == "back":
            return self.has_class("-filtering") or self.reader.has_focus
        return True

    def action_filter(self) -> None:
        self.add_class("-filtering")
        self.screen.set_focus(self.filter_box)

    def action_read(self) -> None:
        if self.rows.keys:
            self.screen.set_focus(self.reader)
            self.reader.select_first_link()

    def on_row_list_chosen(self) -> None:
        self.action_read()

    def action_back(self) -> None:
        if not self.reader.has_focus:
            self._clear_filter()
            self.reload()
        self.screen.set_focus(self.rows)
        self.refresh_bindings()

    def _clear_filter(self) -> None:
        self.remove_class("-filtering")
        with self.prevent(Input.Changed):
            self.filter_box.value = ""

    def action_choose_project(self) -> None:
        def show(scope: Scope | None) -> None:
            if scope:
                self.scope = scope
                self.reload(from_top=True)
                self.post_message(CountsChanged())

        self.app.push_screen(ProjectScreen(), show)

    def action_move(self, rows: int) -> None:
        """The arrows reach here from the filter box."""
        if self.filter_box.has_focus:
            self.rows.action_move(rows)

    def action_page(self, direction: int) -> None:
        self.reader.page(direction)
