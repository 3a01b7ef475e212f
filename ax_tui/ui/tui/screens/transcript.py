"""One session in full. It follows the session for as long as the cursor is on its last turn."""

from collections.abc import Sequence

from textual import getters, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static
from textual.worker import Worker, WorkerState

from ax_tui.core.text import count, one_line
from ax_tui.history.queries.cards import Card, cards_of
from ax_tui.history.queries.sessions import SessionView, find_session
from ax_tui.ui.display.sessions import heading_lines, title_of
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.errors import in_words
from ax_tui.ui.tui.screens.dialog import ErrorDialog
from ax_tui.ui.tui.widgets.card_list import CardList
from ax_tui.ui.tui.widgets.key_bar import KeyBar


class TranscriptScreen(Screen[None]):
    AUTO_FOCUS = "CardList"
    BINDINGS = [
        Binding("escape,q", "dismiss", "Back", id="transcript.back", tooltip="Go back"),
        Binding(
            "enter,space",
            "fold",
            "Fold",
            id="transcript.fold",
            tooltip="Open or close this call or sub-agent",
        ),
        Binding(
            "o", "toggle_all", "Output", id="transcript.output", tooltip="Open or close every call"
        ),
        Binding(
            "n",
            "trouble(1)",
            "Friction",
            id="transcript.next",
            tooltip="Jump to the next friction",
        ),
        Binding(
            "p,N",
            "trouble(-1)",
            "Previous friction",
            show=False,
            id="transcript.previous",
            tooltip="Jump to the previous friction",
        ),
        Binding(
            "y",
            "copy",
            "Copy resume",
            id="transcript.copy",
            tooltip="Copy the command that resumes it",
        ),
    ]

    cards = getters.query_one(CardList)

    def __init__(self, session: SessionView, turn: int | None, words: Sequence[str] = ()) -> None:
        super().__init__()
        self._session, self._wanted_turn, self._words = session, turn, words
        self._is_loaded = False
        self._troubles: list[int] = []

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if event.worker.error and event.state is WorkerState.ERROR and self.app.is_running:
            self.app.push_screen(ErrorDialog(in_words(event.worker.error)))

    def compose(self) -> ComposeResult:
        _, *facts = heading_lines(self._session)
        yield Static(Content(title_of(self._session)), id="title")
        yield Static(Content(facts[0].text.plain), id="facts")
        yield CardList(self._words)
        yield KeyBar()

    def on_mount(self) -> None:
        self.cards.border_subtitle = "Reading…"
        self.reload(even_if_unchanged=True)

    @work(exclusive=True, group="transcript", exit_on_error=False)
    async def reload(self, even_if_unchanged: bool = False) -> None:
        opened, shown = set(self.cards.opened), self._session
        must_load = (
            even_if_unchanged or not self._is_loaded or any(card.depth for card in self.cards.cards)
        )

        def load() -> tuple[SessionView, list[Card] | None]:
            session = find_session(shown.id)
            is_running = bool(self.cards.cards) and self.cards.cards[-1].event.outcome == "pending"
            return session, list(
                cards_of(session, opened)
            ) if must_load or is_running or session != shown else None

        self._session, cards = await in_thread(load)
        if cards is not None:
            self._show(cards, may_follow=not even_if_unchanged)

    def _show(self, cards: list[Card], may_follow: bool) -> None:
        view = self.cards
        follows = may_follow and self._is_loaded and view.cursor >= len(view.cards) - 1
        if not self._is_loaded and self._wanted_turn and self._wanted_turn <= len(cards):
            view.opened.add(cards[self._wanted_turn - 1].event.key)
            view.opened -= {card.event.key for card in cards if card.agent}
        view.show(cards)
        if follows:
            view.action_jump(-1)
        elif not self._is_loaded:
            view.action_jump(min(self._wanted_turn or 1, len(cards)) - 1, view.size.height // 4)
            view.reveal_words()
        self._is_loaded, self._troubles = (
            True,
            [index for index, each in enumerate(cards) if each.is_trouble],
        )
        self.on_card_list_cursor_moved()
        self.refresh_bindings()

    def on_card_list_cursor_moved(self) -> None:
        card, view = self.cards.current, self.cards
        position = f"turn {card.turn:,} of {card.session.turns:,}" if card else "No turns"
        is_last = bool(card) and view.cursor == len(view.cards) - 1
        troubles = count(len(self._troubles), "friction") if self._troubles else ""
        view.border_subtitle = " · ".join(
            filter(None, [troubles, position, "following" if is_last else ""])
        )

    def on_card_list_toggled(self) -> None:
        self.action_fold()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self._troubles) if action == "trouble" else True

    def action_fold(self) -> None:
        if card := self.cards.current:
            self.cards.opened ^= {card.event.key}
            self.cards.redraw()
            self.cards.reveal()
            if card.agent:
                self.reload(even_if_unchanged=True)

    def action_toggle_all(self) -> None:
        view = self.cards
        view.all_open = not view.all_open
        view.opened &= {card.event.key for card in view.cards if card.agent}
        view.redraw()
        view.reveal()

    def action_trouble(self, direction: int) -> None:
        """It wraps round at either end."""
        ordered = self._troubles[::direction]
        ahead = (each for each in ordered if (each - self.cards.cursor) * direction > 0)
        self.cards.action_jump(next(ahead, ordered[0]), self.cards.size.height // 4)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._session.resume_command)
        self.cards.border_subtitle = Content(one_line(f"Copied: {self._session.resume_command}"))
