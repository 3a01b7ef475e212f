"""Search everything as you type, and jump to the turn."""

from rich.text import Text
from textual import getters, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input
from textual.worker import Worker, WorkerState

from ax_tui.core import times
from ax_tui.core.text import count
from ax_tui.fixes.proposals.queue import sig_of
from ax_tui.history.queries.recall import Hit, recall
from ax_tui.history.queries.scope import Scope
from ax_tui.ui.display.evidence import hit_lines
from ax_tui.ui.display.text import literal
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.errors import in_words
from ax_tui.ui.tui.messages import PaneChosen, TurnChosen
from ax_tui.ui.tui.screens.dialog import Dialog, ErrorDialog
from ax_tui.ui.tui.widgets.key_bar import KeyBar
from ax_tui.ui.tui.widgets.row_list import Row, RowList

MAX_HITS = 50
LEAD_IN = 24


class SearchScreen(ModalScreen[None]):
    """A transcript opens on top, so escape comes back."""

    BINDINGS = [
        Binding("escape", "dismiss", "Close", id="dialog.close"),
        Binding("enter", "open", "Open", priority=True, id="search.open"),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
    ]

    rows = getters.query_one(RowList)

    def __init__(self) -> None:
        super().__init__()
        self._hits: list[Hit] = []
        self._searched = ""
        self._to_open: str | None = None

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Input))

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if event.worker.error and event.state is WorkerState.ERROR:
            self.app.push_screen(ErrorDialog(in_words(event.worker.error)))

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = "Search everything"
            yield Input(placeholder="Turns, commits, skills, retros and lessons", compact=True)
            rows = RowList(lambda keys: {key: _row(self._hits[int(key)]) for key in keys})
            rows.can_focus = False
            yield rows
            yield KeyBar()

    @work(exclusive=True, group="search", exit_on_error=False)
    async def on_input_changed(self, event: Input.Changed) -> None:
        typed = event.value
        self._hits, is_partial = await in_thread(
            lambda: recall(typed, Scope(), limit=MAX_HITS, is_unfinished=True)
        )
        self.rows.show([str(index) for index in range(len(self._hits))], "0")
        found = (
            f"the best {MAX_HITS}"
            if len(self._hits) == MAX_HITS
            else count(len(self._hits), "match", "matches")
        )
        note = "Nothing has all of those words. These have some" if is_partial else found
        self.query_one(Vertical).border_subtitle = Content(note if typed.strip() else "")
        self._searched = typed
        self._open_if_found()

    def action_move(self, rows: int) -> None:
        self.rows.action_move(rows)

    def on_row_list_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        """It waits behind the letters that the box has yet to take, and then for their hits."""

        def ask() -> None:
            self._to_open = box.value
            self._open_if_found()

        box = self.query_one(Input)
        box.call_later(ask)

    def _open_if_found(self) -> None:
        if self._to_open != self.query_one(Input).value:
            self._to_open = None
        elif self._to_open == self._searched:
            self._to_open = None
            if self._hits and self.is_active:
                self._open(self._hits[self.rows.cursor])

    def _open(self, hit: Hit) -> None:
        words = [hit.snippet[start:end] for start, end in hit.highlights]
        if hit.source == "retro" and hit.session and not hit.session.parent:
            self.post_message(PaneChosen("retros", hit.id, words))
        elif hit.session:
            self.post_message(TurnChosen(hit.session.id, hit.turn, words))
        elif hit.source == "lesson" and (sig := sig_of(hit.id)):
            self.post_message(PaneChosen("proposals", sig, words))
        else:
            self.app.push_screen(Dialog(hit.source.capitalize(), hit_lines(hit), words=words))


def _row(hit: Hit) -> Row:
    snippet = literal(hit.snippet)
    for start, end in hit.highlights:
        snippet.stylize("bold yellow", start, end)
    if hit.highlights and hit.highlights[0][0] > 2 * LEAD_IN:
        snippet = Text.assemble("…", snippet[hit.highlights[0][0] - LEAD_IN :])
    kind = f"commit {hit.id[:7]}" if hit.source == "commit" else hit.kind
    facts = [
        times.brief(hit.at),
        (hit.repository or "").rpartition("/")[2],
        hit.session.title if hit.session else "",
    ]
    return Row(
        snippet,
        Text.assemble((kind, "cyan"), literal(" · " + " · ".join(filter(None, facts)), "dim")),
    )
