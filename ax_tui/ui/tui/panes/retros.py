"""A retro for every session. Those not yet read are marked, and any item can become a proposal."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding

from ax_tui.core.clients import titles
from ax_tui.core.text import count
from ax_tui.history.queries import sessions, unread
from ax_tui.history.queries.retros import RetroView, retro_ids, retro_of
from ax_tui.ui.display.sessions import ending_label, retro_lines
from ax_tui.ui.display.text import Paragraph, column
from ax_tui.ui.tui.decision_flows import DecisionFlows
from ax_tui.ui.tui.lesson_flows import LessonFlows
from ax_tui.ui.tui.messages import Acted, CountsChanged, TurnChosen
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.panes.sessions import FIRST_ROWS, session_row
from ax_tui.ui.tui.widgets.row_list import Row


class RetrosPane(Pane):
    TITLE = "Retros"
    BINDINGS = [
        Binding(
            "n",
            "step(1)",
            "Next",
            id="retros.next",
            tooltip="The next new retro, or else the one below",
        ),
        Binding(
            "p", "step(-1)", "Previous", id="retros.previous", tooltip="Back to the retro before"
        ),
        Binding(
            "enter", "read", "Items", id="retros.items", tooltip="Choose among this retro's items"
        ),
        Binding(
            "a", "propose", "Propose", id="retros.propose", tooltip="Turn this item into a proposal"
        ),
        Binding("r", "review", "Review", id="retros.review", tooltip="Do an after-action review"),
        Binding(
            "t",
            "transcript",
            "Transcript",
            show=False,
            id="retros.transcript",
            tooltip="Read the session",
        ),
        Binding(
            "M",
            "read_all",
            "All read",
            show=False,
            id="retros.read_all",
            tooltip="Mark the whole list as read",
        ),
    ]

    def __init__(self, name: str, is_filling: bool) -> None:
        super().__init__(name, is_filling)
        self._came_from: dict[str, str] = {}
        self._revealed: list[str] = []

    def find(self, matching: str) -> list[str]:
        keys = retro_ids(matching, self.scope.repository)
        return keys if matching else [key for key in self._revealed if key not in keys] + keys

    def find_first(self, matching: str) -> list[str]:
        return retro_ids(matching, self.scope.repository, FIRST_ROWS)

    def reveal(self, key: str) -> None:
        """A search may lead to a sub-agent's retro, which is otherwise not listed."""
        self._revealed = [each.id for each in sessions.sessions_by_id([key]) if each.role]
        super().reveal(key)

    def list_title(self) -> str:
        new = len(unread.unread_among(self.rows.keys))
        return f"Retros ({new:,} new)" if new else "Retros"

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        found, new = sessions.sessions_by_id(keys), unread.unread_among(keys)
        nested, rows = sessions.with_known_parents(found), {}
        for session in found:
            row = session_row(session, session.id in nested, *self._notes(retro_of(session)))
            mark = Text("● ", "cyan") if session.id in new else Text("  ")
            rows[session.id] = Row(Text.assemble(mark, row.title), Text.assemble("  ", row.detail))
        return rows

    @staticmethod
    def _notes(view: RetroView) -> list[Text]:
        ending = ending_label(view.ending)
        corrected = "corrected" if view.corrected else ""
        return [column(ending.plain, 11, str(ending.style)), column(corrected, 9, "magenta")]

    def describe(self, key: str) -> Iterable[Paragraph]:
        return retro_lines(retro_of(sessions.find_session(key)))

    def previewed(self, key: str | None) -> None:
        super().previewed(key)
        if key and self.display and self.screen.is_current and unread.unread_among([key]):
            self._mark_read([key])

    def _mark_read(self, keys: list[str]) -> None:
        unread.mark_read(keys)
        self._show_marks(keys)

    def _show_marks(self, keys: list[str]) -> None:
        self.rows.redraw(keys)
        self.show_title()
        self.post_message(CountsChanged())

    def when_empty(self) -> str:
        return (
            f"No retros yet. Every session gets one: work with {titles('or')}, and it appears here."
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "propose":
            return self.reader.link is not None
        if action == "read":
            return bool(self.rows.keys) and not self.reader.has_focus
        if action in ("step", "review", "transcript", "read_all"):
            return bool(self.rows.keys)
        return super().check_action(action, parameters)

    def action_step(self, direction: int) -> None:
        keys, here = self.rows.keys, self.rows.current or ""
        if direction > 0:
            below = keys[self.rows.cursor + 1 :]
            new = unread.unread_among(below)
            there = next((key for key in below if key in new or not new), None)
            if there:
                self._came_from[there] = here
        else:
            above = keys[: self.rows.cursor]
            origin = self._came_from.pop(here, None)
            there = origin if origin in above else next(reversed(above), None)
        if there is None:
            self.ax.say(f"This is the {'last' if direction > 0 else 'first'} retro.")
            return
        self.rows.action_jump(keys.index(there))
        self.screen.set_focus(self.rows)

    def action_propose(self) -> None:
        if (link := self.reader.link) and link.item and self.rows.current:
            DecisionFlows(self).propose(sessions.find_session(self.rows.current), *link.item)

    def action_transcript(self) -> None:
        self.post_message(TurnChosen(self.rows.current or ""))

    def action_read_all(self) -> None:
        keys = list(unread.unread_among(self.rows.keys))

        def undo() -> None:
            unread.mark_unread(keys)
            self._show_marks(keys)

        self._mark_read(keys)
        self.ax.remember(Acted(f"Marked {count(len(keys), 'retro')} as read.", undo))

    def action_review(self) -> None:
        LessonFlows(self).review(sessions.find_session(self.rows.current or ""))

    def action_read(self) -> None:
        self.screen.set_focus(self.reader)
        worth = {"next": 3, "corrected": 2, "failed": 1}
        self.reader.select_first_link(
            lambda paragraph: worth.get(paragraph.item[0], 0) if paragraph.item else 0
        )
