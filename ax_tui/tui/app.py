"""The app: the panes, a status line, and the wiring between them."""

from collections.abc import Iterable
from typing import Any

from rich.traceback import Traceback
from textual import getters, work
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import ContentSwitcher, Footer, Input, Tab, Tabs
from textual.worker import Worker, WorkerState

from ax_tui.actions import decide
from ax_tui.core import paths
from ax_tui.core.errors import AxError
from ax_tui.core.text import count
from ax_tui.history.sessions import find_session
from ax_tui.store.changes import data_version
from ax_tui.tui.background import in_thread
from ax_tui.tui.counts import tab_counts
from ax_tui.tui.dialogs import Dialog, ErrorDialog
from ax_tui.tui.feed import Feed, FeedReported
from ax_tui.tui.help import help_lines, palette_commands
from ax_tui.tui.messages import Noted, TurnChosen
from ax_tui.tui.panes.experiments import ExperimentsPane
from ax_tui.tui.panes.insights import InsightsPane
from ax_tui.tui.panes.pane import Pane
from ax_tui.tui.panes.proposals import ProposalsPane
from ax_tui.tui.panes.retros import RetrosPane
from ax_tui.tui.panes.sessions import SessionsPane
from ax_tui.tui.screens.search import SearchScreen
from ax_tui.tui.screens.transcript import TranscriptScreen
from ax_tui.tui.triage import Triage
from ax_tui.tui.widgets.status_line import StatusLine

PANES: tuple[type[Pane], ...] = (
    SessionsPane,
    RetrosPane,
    ProposalsPane,
    ExperimentsPane,
    InsightsPane,
)
POLL_SECONDS = 0.3


class AxApp(App[None]):
    TITLE = "ax"
    CSS_PATH = [*sorted(paths.shipped("styles").glob("*.tcss"))]
    AUTO_FOCUS = "RowList, Reader"
    BINDINGS = [
        *(
            Binding(
                str(number),
                f"open('{pane.TITLE.lower()}')",
                pane.TITLE,
                show=False,
                priority=True,  # So that the keys typed straight after it reach the new pane.
                id=f"app.{pane.TITLE.lower()}",
                tooltip=f"Go to {pane.TITLE}",
            )
            for number, pane in enumerate(PANES, 1)
        ),
        Binding("slash", "search", "Search", id="app.search", tooltip="Search everything"),
        Binding("u", "undo", "Undo", id="app.undo", tooltip="Undo the last decision"),
        Binding("question_mark", "help", "Help", id="app.help", tooltip="Show the keys"),
        Binding("q", "quit", "Quit", id="app.quit", tooltip="Quit"),
    ]

    tabs = getters.query_one(Tabs)
    switcher = getters.query_one(ContentSwitcher)
    status = getters.query_one(StatusLine)

    def __init__(self) -> None:
        super().__init__()
        self._feed = Feed(self.post_message)
        self._seen_version = data_version()
        self._has_decided = False

    @property
    def pane(self) -> Pane:
        return self.switcher.get_child_by_id(self.switcher.current or "", Pane)

    def compose(self) -> ComposeResult:
        tabs = Tabs(
            *(Tab(f"{n} {p.TITLE}", id=f"tab-{p.TITLE.lower()}") for n, p in enumerate(PANES, 1))
        )
        tabs.can_focus = False
        yield tabs
        yield ContentSwitcher(*(pane() for pane in PANES), initial="sessions")
        yield StatusLine()
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self._refresh_data()
        self.set_interval(POLL_SECONDS, self._notice_changes)
        self.call_after_refresh(self._feed.start)

    def on_unmount(self) -> None:
        self._feed.stop()

    def _notice_changes(self) -> None:
        """Covers this app's worker and every other ax process alike."""
        busy = any(worker.group == "rows" and not worker.is_finished for worker in self.workers)
        if not busy and (version := data_version()) != self._seen_version:
            self._seen_version = version
            self._refresh_data()

    def _refresh_data(self) -> None:
        if isinstance(self.screen, TranscriptScreen):
            self.screen.reload()
        self.pane.reload()
        self._count()

    @work(exclusive=True, group="counts", exit_on_error=False)
    async def _count(self) -> None:
        counts = await in_thread(tab_counts)
        for number, pane in enumerate(PANES, 1):
            name = pane.TITLE.lower()
            amount = f" [dim]{counts[name]:,}[/]" if counts.get(name) else ""
            self.tabs.query_one(f"#tab-{name}", Tab).label = f"[b]{number}[/] {pane.TITLE}{amount}"
        if not self._has_decided:
            waiting = counts["proposals"]
            self.status.say(
                f"{count(waiting, 'proposal')} to triage: press 3"
                if waiting and self.pane.id != "proposals"
                else ""
            )

    def on_feed_reported(self, report: FeedReported) -> None:
        self.status.show_activity(report)
        if report.fraction is None and self.pane.is_filling:
            for pane in self.switcher.query(Pane):
                pane.is_filling = False
            self._refresh_data()

    def on_noted(self, message: Noted) -> None:
        self._has_decided = True
        self.status.say(message.text)
        self._count()

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if event.state is WorkerState.ERROR:
            self.status.show_activity(
                FeedReported(f"Could not load: {event.worker.error}", is_fault=True)
            )

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        if event.tab.id == self.tabs.active:
            self.action_open(self.tabs.active.removeprefix("tab-"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_for_the_panes = action in ("open", "undo")
        return not is_for_the_panes or (
            len(self.screen_stack) == 1 and not isinstance(self.focused, Input)
        )

    def on_turn_chosen(self, message: TurnChosen) -> None:
        try:
            self.push_screen(TranscriptScreen(find_session(message.session), message.turn))
        except AxError as error:
            self.push_screen(ErrorDialog(error))

    def action_search(self) -> None:
        self.push_screen(SearchScreen(), self._show_proposal)

    def _show_proposal(self, sig: str | None) -> None:
        if sig:
            while len(self.screen_stack) > 1:
                self.pop_screen()
            self.action_open("proposals")
            self.switcher.query_one(ProposalsPane).select(sig)

    def action_open(self, name: str) -> None:
        if self.switcher.current != name:
            self.switcher.current, self.tabs.active = name, f"tab-{name}"
            self.pane.reload_now()
            self.screen.set_focus(self.pane.rows)
            self._count()

    def action_undo(self) -> None:
        Triage(self.pane).undo(decide.last_decided())

    def action_help(self) -> None:
        self.push_screen(
            Dialog(
                "Keys in a transcript"
                if isinstance(self.screen, TranscriptScreen)
                else f"Keys in {self.pane.TITLE}",
                help_lines(self),
                "-help",
            )
        )

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if not screen.is_modal:
            yield from palette_commands(self, screen)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which may hold transcript text."""
        self.panic(Traceback(show_locals=False))
