"""A retro for every session. Those not yet read are marked, and any item can become a proposal."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding

from ax_tui.core.clients import titles
from ax_tui.core.text import count
from ax_tui.history.queries import sessions, unread
from ax_tui.history.queries.retros import RetroView, retro_of
from ax_tui.ui.display.sessions import retro_lines
from ax_tui.ui.display.text import Paragraph
from ax_tui.ui.tui.decision_flows import DecisionFlows
from ax_tui.ui.tui.lesson_flows import LessonFlows
from ax_tui.ui.tui.messages import Acted, CountsChanged, Noted, TurnChosen
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.panes.sessions import FIRST_ROWS, session_row
from ax_tui.ui.tui.widgets.row_list import Row

_AT_A_TIME = 500


class RetrosPane(Pane):
    TITLE = "Retros"
    BINDINGS = [
        Binding("n", "step(1)", "Next", id="retros.next", tooltip="The next unread retro"),
        Binding(
            "p", "step(-1)", "Previous", id="retros.previous", tooltip="The previous unread retro"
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

    def find(self, matching: str) -> list[str]:
        return sessions.top_session_ids(matching, True, self.scope.repository)

    def find_first(self, matching: str) -> list[str]:
        return sessions.top_session_ids(matching, True, self.scope.repository, FIRST_ROWS)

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
        counts = ((view.retro.failed, "failed", "red"), (view.retro.next, "next", "yellow"))
        return [Text(f"{len(items)} {name}", style) for items, name, style in counts if items]

    def describe(self, key: str) -> Iterable[Paragraph]:
        return retro_lines(retro_of(sessions.find_session(key)))

    def previewed(self, key: str | None) -> None:
        super().previewed(key)
        if key and self.display and self.screen.is_current and unread.unread_among([key]):
            self._mark_read([key])

    def _mark_read(self, keys: list[str]) -> None:
        unread.mark_read(keys)
        self.rows.redraw(keys)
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
        keys, cursor = self.rows.keys, self.rows.cursor
        ahead = range(cursor + direction, len(keys) if direction > 0 else -1, direction)
        for start in range(0, len(ahead), _AT_A_TIME):
            indexes = ahead[start : start + _AT_A_TIME]
            if new := unread.unread_among([keys[index] for index in indexes]):
                self.rows.action_jump(next(index for index in indexes if keys[index] in new))
                self.screen.set_focus(self.rows)
                return
        self.post_message(
            Noted(f"No unread retro {'below' if direction > 0 else 'above'} this one.")
        )

    def action_propose(self) -> None:
        if (link := self.reader.link) and link.item and self.rows.current:
            DecisionFlows(self).propose(sessions.find_session(self.rows.current), *link.item)

    def action_transcript(self) -> None:
        self.post_message(TurnChosen(self.rows.current or ""))

    def action_read_all(self) -> None:
        keys = list(unread.unread_among(self.rows.keys))

        def undo() -> None:
            unread.mark_unread(keys)
            self.rows.redraw(keys)

        self._mark_read(keys)
        self.post_message(Acted(f"Marked {count(len(keys), 'retro')} as read.", undo))

    def action_review(self) -> None:
        LessonFlows(self).review(sessions.find_session(self.rows.current or ""))

    def action_read(self) -> None:
        self.screen.set_focus(self.reader)
        worth = {"next": 2, "failed": 1}
        self.reader.select_first_link(
            lambda paragraph: worth.get(paragraph.item[0], 0) if paragraph.item else 0
        )
