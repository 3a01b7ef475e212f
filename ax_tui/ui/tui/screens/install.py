"""Install the hooks from inside the app, after showing the diff."""

from textual.binding import Binding

from ax_tui.actions import install
from ax_tui.actions.install import InstallPlan
from ax_tui.core.config import RetroMode
from ax_tui.ui.display.diffs import edit_lines
from ax_tui.ui.display.text import Paragraph, line
from ax_tui.ui.tui.errors import errors_shown
from ax_tui.ui.tui.messages import Acted
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.screens.decisions import choice_line
from ax_tui.ui.tui.screens.dialog import Dialog
from ax_tui.ui.tui.widgets.reader import Reader

_ADVICE = "Agent retros are recommended, but they spend credit, so they are yours to choose."


class InstallDialog(Dialog[RetroMode]):
    BINDINGS = [
        Binding("enter", "confirm", "Install", id="install.confirm"),
        Binding("r", "switch_mode", "Who writes retros", id="install.retros"),
    ]

    def __init__(self, plan: InstallPlan) -> None:
        self._plan, self._modes = plan, install.retro_modes()
        self._mode = install.retro_mode_by_default()
        super().__init__("Install the hooks and skills", self._lines(), "-steady")

    def _lines(self) -> list[Paragraph]:
        return [
            choice_line("Retros", self._modes, self._mode),
            line(self._modes[self._mode]),
            *([line(_ADVICE)] if self._mode != "agent" else []),
            line(),
            *edit_lines(self._plan.edits, self._plan.notes),
        ]

    def action_switch_mode(self) -> None:
        modes = list(self._modes)
        self.action_choose("Retros", modes[(modes.index(self._mode) + 1) % len(modes)])

    def action_choose(self, label: str, mode: RetroMode) -> None:
        self._mode = mode
        self.query_one(Reader).show(self._lines())

    def action_confirm(self) -> None:
        self.dismiss(self._mode)


def offer_to_install(page: Page) -> None:
    def write(mode: RetroMode | None) -> None:
        if mode:
            with errors_shown(page.app):
                notes = ["Sessions that start from now on have them.", *install.install(plan, mode)]
                page.acted(Acted("Installed.", None))
                page.app.push_screen(Dialog("Installed", map(line, notes)))

    with errors_shown(page.app):
        plan = install.plan_install(None)
        page.app.push_screen(InstallDialog(plan), write)
