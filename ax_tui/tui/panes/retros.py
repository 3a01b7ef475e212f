"""A retro for every session, to step through."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding

from ax_tui.display.sessions import retro_lines
from ax_tui.display.text import Paragraph
from ax_tui.history import sessions
from ax_tui.history.retros import RetroView, retro_of
from ax_tui.tui.panes.pane import Pane
from ax_tui.tui.panes.sessions import session_row
from ax_tui.tui.widgets.row_list import Row


class RetrosPane(Pane):
    TITLE = "Retros"
    BINDINGS = [
        Binding("n", "step(1)", "Next", id="retros.next", tooltip="The next retro"),
        Binding("p", "step(-1)", "Previous", id="retros.previous", tooltip="The previous retro"),
    ]

    def find(self, matching: str) -> list[str]:
        return sessions.top_session_ids(matching, in_retros=True)

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        views = map(retro_of, sessions.sessions_by_id(keys))
        return {view.session.id: session_row(view.session, *self._notes(view)) for view in views}

    @staticmethod
    def _notes(view: RetroView) -> list[Text]:
        counts = ((view.retro.failed, "failed", "red"), (view.retro.next, "next", "yellow"))
        return [Text(f"{len(items)} {name}", style) for items, name, style in counts if items]

    def describe(self, key: str) -> Iterable[Paragraph]:
        return retro_lines(retro_of(sessions.find_session(key)))

    def when_empty(self) -> str:
        return "No retros yet. Every session gets one: work with Claude Code or Codex, and it appears here."

    def action_step(self, direction: int) -> None:
        self.rows.action_move(direction)
