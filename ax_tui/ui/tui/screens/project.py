"""Choose the project that a pane shows."""

import os

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.widget import Widget

from ax_tui.core.paths import tilde
from ax_tui.core.text import count
from ax_tui.history.queries.scope import Scope
from ax_tui.store.graph import session_lists
from ax_tui.store.ledger import repositories
from ax_tui.ui.display.text import literal
from ax_tui.ui.tui.screens.dialog import Dialog
from ax_tui.ui.tui.widgets.row_list import Row, RowList


class ProjectScreen(Dialog[Scope]):
    BINDINGS = [Binding("enter", "choose", "Show it", id="project.choose")]

    def __init__(self) -> None:
        super().__init__("Project", (), "-choice")
        self._paths = repositories.main_checkouts()
        self._rows = {
            "": Row(Text("All projects"), Text(count(session_lists.total(), "session"), "dim"))
        }
        for repository, sessions in session_lists.totals_by_repository().items():
            path = self._paths.get(repository, "")
            detail = literal(f"{count(sessions, 'session')} · {tilde(path)}", "dim")
            self._rows[repository] = Row(literal(os.path.basename(path)), detail)

    def body(self) -> Widget:
        return RowList(lambda keys: self._rows)

    def on_mount(self) -> None:
        self.query_one(RowList).show(list(self._rows), None)

    def on_click(self, event: events.Click) -> None:
        rows = self.query_one(RowList)
        if event.widget is rows and rows.scrollable_content_region.contains_point(
            event.screen_offset
        ):
            self.action_choose()

    def action_choose(self) -> None:
        chosen = self.query_one(RowList).current or None
        self.dismiss(Scope(chosen, self._paths.get(chosen or "")))
