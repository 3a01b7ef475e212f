"""The app: the panes, a status line, and the wiring between them.

Only the first screen is loaded before the first paint. Each other one is imported when it is opened.
"""

import importlib
import time
from collections.abc import Iterable, Sequence
from typing import Any

from textual import events, getters, work
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, Theme
from textual.widgets import ContentSwitcher
from textual.worker import Worker, WorkerState

from ax_tui.core import config, next_steps, paths
from ax_tui.core.text import plain
from ax_tui.store.changes import data_version
from ax_tui.ui.tui import clipboard, colours, preferences
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.clicks import DoubleClicks
from ax_tui.ui.tui.errors import errors_shown, in_words
from ax_tui.ui.tui.feed import Feed, FeedReported
from ax_tui.ui.tui.help import help_lines, palette_commands
from ax_tui.ui.tui.messages import Acted, Failed, PaneChosen, TurnChosen
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.panes.start import StartPane
from ax_tui.ui.tui.screens.dialog import Dialog, ErrorDialog
from ax_tui.ui.tui.widgets.key_bar import KeyBar
from ax_tui.ui.tui.widgets.reader import Reader
from ax_tui.ui.tui.widgets.status_line import StatusLine
from ax_tui.ui.tui.widgets.tab_bar import PANES, TabBar, pane_title

POLL_SECONDS = 0.3
# While the worker writes, the lists are read again for at most this share of the time.
REFRESH_SHARE = 0.1


class AxApp(App[str]):
    TITLE = "ax"
    CSS_PATH = [*sorted(paths.shipped("styles").glob("*.tcss"))]
    AUTO_FOCUS = "RowList, Reader"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]
    BINDINGS = [
        *(
            Binding(
                str(number),
                f"open('{name}')",
                pane_title(name),
                show=False,
                priority=True,  # So that the keys typed straight after it reach the new pane.
                id=f"app.{name}",
                tooltip=f"Go to {pane_title(name)}",
            )
            for number, name in enumerate(PANES)
        ),
        Binding(
            "exclamation_mark",
            "faults",
            "Read the error",
            id="app.faults",
            tooltip="Read what went wrong",
        ),
        Binding("u", "undo", "Undo", id="app.undo", tooltip="Undo the last thing that you did"),
        Binding(
            "w",
            "reflect",
            "Reflect",
            show=False,
            id="app.reflect",
            tooltip="Have your model write lessons. It asks first",
        ),
        Binding(
            "i",
            "install",
            "Install hooks",
            show=False,
            id="start.install",
            tooltip="See the diff, then install the hooks",
        ),
        Binding("question_mark", "help", "Help", id="app.help", tooltip="Show the keys"),
        Binding(
            "f",
            "in_pane('filter')",
            "Filter",
            id="pane.filter",
            priority=True,
            tooltip="Filter this list",
        ),
        Binding(
            "P",
            "in_pane('choose_project')",
            "Project",
            id="pane.project",
            tooltip="Show one project, or all",
        ),
        Binding(
            "slash", "search", "Search", id="app.search", priority=True, tooltip="Search everything"
        ),
        Binding("q", "quit", "Quit", id="app.quit", tooltip="Quit"),
    ]

    tabs = getters.query_one(TabBar)
    switcher = getters.query_one(ContentSwitcher)
    status = getters.query_one(StatusLine)

    def __init__(self) -> None:
        super().__init__()
        self.ansi_theme_dark, self.ansi_theme_light = colours.DARK, colours.LIGHT
        self.pane: Page = StartPane("start", is_filling=True)
        self.feed = Feed(self.post_message)
        self._settings = config.load_or_default()
        self._seen_version = data_version()
        self._is_filling = True
        self._can_undo = False
        self._done: list[Acted] = []
        self._double_clicks = DoubleClicks()
        self._refreshed_at = self._next_refresh_at = 0.0
        if self._settings.tui.theme in BUILTIN_THEMES:
            self.theme = self._settings.tui.theme
        self._theme_name = self.theme

    def compose(self) -> ComposeResult:
        yield TabBar()
        yield ContentSwitcher(self.pane, initial="start")
        yield StatusLine()
        yield KeyBar()

    def on_load(self) -> None:
        next_steps.name_keys(preferences.with_keys)

    def on_mount(self) -> None:
        self.set_keymap(preferences.keymap_of(self._settings))
        self.pane.enter()
        self.call_after_refresh(self._start_working)

    def _start_working(self) -> None:
        self.feed.start()
        self.set_interval(POLL_SECONDS, self._notice_changes)
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        self._count()
        self._check_settings()

    def on_app_blur(self, event: events.AppBlur) -> None:
        """Textual would drop the focus, and with it the pane's keys, until the window is clicked."""
        event.prevent_default()

    def on_unmount(self) -> None:
        self.feed.stop()

    @work(exit_on_error=False)
    async def _check_settings(self) -> None:
        await in_thread(preferences.bindings)  # Loads every pane ahead of need.
        for problem in await in_thread(preferences.problems):
            self.status.add_fault(problem)

    def _remember_theme(self, theme: Theme) -> None:
        if theme.name != self._theme_name:
            self._theme_name = theme.name
            with errors_shown(self):
                config.set_value("tui.theme", theme.name)

    def _notice_changes(self) -> None:
        """Covers this app's worker and every other ax process alike."""
        is_free = time.monotonic() >= self._next_refresh_at and not self._is_refreshing()
        if is_free and (version := data_version()) != self._seen_version:
            self._seen_version = version
            self._refresh_data()

    def _is_refreshing(self) -> bool:
        return any(
            worker.group in ("rows", "counts") and not worker.is_finished for worker in self.workers
        )

    def _refresh_data(self) -> None:
        self._refreshed_at = time.monotonic()
        if self.screen is not self.screen_stack[0] and (
            reload := getattr(self.screen, "reload", None)
        ):
            reload()
        self.pane.reload()
        self._count()

    @work(exclusive=True, group="counts", exit_on_error=False)
    async def _count(self) -> None:
        shown = {pane.id or "": pane.scope for pane in self.switcher.query(Page) if pane.scope}

        def count() -> tuple[dict[str, int], bool]:
            from ax_tui.store.ledger.decisions import latest
            from ax_tui.ui.tui.counts import tab_counts

            return tab_counts(shown), latest() is not None

        counts, can_undo = await in_thread(count)
        self.tabs.show_counts(counts)
        if can_undo != self._can_undo:
            self._can_undo = can_undo
            self.refresh_bindings()

    def on_feed_reported(self, report: FeedReported) -> None:
        if not self.is_running:
            return
        self.status.show_activity(report)
        if report.is_fault:
            self.status.add_fault(report.text)
        if report.fraction is None and self._is_filling:
            self._is_filling = False
            for pane in self.switcher.query(Page):
                pane.is_filling = False
            self._refresh_data()

    def on_failed(self, message: Failed) -> None:
        self.status.add_fault(message.text)

    def say(self, text: str) -> None:
        """At once: a message would come after what the next key has to say."""
        self.status.say(text)
        self._count()

    def remember(self, acted: Acted) -> None:
        """The undo key does not reach past what it cannot take back."""
        self._done[:] = [*self._done, acted] if acted.undo else []
        self.say(acted.text)
        self.refresh_bindings()

    def on_counts_changed(self) -> None:
        self._count()

    def on_pane_chosen(self, message: PaneChosen) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self.call_later(self.action_open, message.name, message.key, message.words)

    def on_turn_chosen(self, message: TurnChosen) -> None:
        from ax_tui.history.queries.sessions import find_session
        from ax_tui.ui.tui.screens.transcript import TranscriptScreen

        with errors_shown(self):
            session = find_session(message.session)
            self.push_screen(TranscriptScreen(session, message.turn, message.words))

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if not self.is_running:  # A query that ends during the exit finds its widgets gone.
            return
        if event.state is WorkerState.ERROR and event.worker.error:
            self.status.add_fault(in_words(event.worker.error))
        elif (
            event.state is WorkerState.SUCCESS
            and event.worker.group in ("rows", "counts")
            and self._refreshed_at
        ):
            took = time.monotonic() - self._refreshed_at
            self._next_refresh_at = self._refreshed_at + min(took / REFRESH_SHARE, 10)
            self._refreshed_at = self._refreshed_at if self._is_refreshing() else 0

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent) and not event.is_forwarded:
            if self._double_clicks.is_surplus(event, self.screen):
                return
            if isinstance(event, events.Key | events.MouseDown):
                for status in self.screen_stack[0].query(StatusLine):
                    status.move_on(event)
        await super().on_event(event)

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        """Every key comes through here, so none can end the app over a full disk or the like."""
        with errors_shown(self):
            return await super().run_action(*args, **kwargs)
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "faults":
            return any(
                status_line.unread_faults for status_line in self.screen_stack[0].query(StatusLine)
            )
        if action == "in_pane":
            return len(self.screen_stack) == 1 and self.pane.offers(str(parameters[0]))
        if action == "undo":
            # None dims it, so that the keys beside it keep their places.
            return len(self.screen_stack) == 1 and (bool(self._can_undo or self._done) or None)
        if action == "search":
            return not self.screen.is_modal
        return action not in ("open", "reflect", "install") or len(self.screen_stack) == 1

    async def action_open(
        self, name: str, key: str | None = None, words: Sequence[str] = ()
    ) -> None:
        if not self.switcher.query(f"#{name}"):
            kind = getattr(
                importlib.import_module(f"ax_tui.ui.tui.panes.{name}"), f"{name.capitalize()}Pane"
            )
            await self.switcher.add_content(kind(name, self._is_filling))
        self.switcher.current, self.pane = name, self.switcher.get_child_by_id(name, Page)
        self.tabs.show_current(name)
        with errors_shown(self):
            self.pane.enter(key)
        if words:
            self.pane.query_one(Reader).seek_in_next(words)

    async def action_in_pane(self, action: str) -> None:
        """These keys are bound here so that the footer lists them after the pane's own."""
        await self.pane.run_action(action)

    def action_faults(self) -> None:
        self.push_screen(ErrorDialog(*self.status.take_faults()))

    async def action_search(self) -> None:
        from ax_tui.ui.tui.screens.search import SearchScreen

        await self.push_screen(SearchScreen())  # The keys typed straight after it are its words.

    def action_reflect(self) -> None:
        from ax_tui.history.queries.scope import known_scope_here
        from ax_tui.ui.tui.panes.pane import Pane
        from ax_tui.ui.tui.screens.reflect import ReflectDialog

        pane = self.pane
        scope = pane.scope if isinstance(pane, Pane) and pane.STARTS_HERE else known_scope_here()
        self.push_screen(ReflectDialog(scope))

    def action_install(self) -> None:
        from ax_tui.ui.tui.screens.install import offer_to_install

        offer_to_install(self.pane)

    def action_undo(self) -> None:
        from ax_tui.ui.tui.undo_flows import UndoFlows

        UndoFlows(self.pane).last(self._done)
        self.refresh_bindings()

    def copy_to_clipboard(self, text: str) -> None:
        """A selection that holds no text leaves the clipboard as it is."""
        if text.strip():
            super().copy_to_clipboard(plain(text))
            if not (self.is_headless or self.is_web):
                clipboard.copy_by_program(plain(text))

    def action_help(self) -> None:
        self.push_screen(Dialog("Keys", help_lines(self), "-help"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if not screen.is_modal:
            yield from palette_commands(self, screen)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which may hold transcript text."""
        from rich.traceback import Traceback

        self.panic(Traceback(show_locals=False))
