"""The first screen. It is drawn before the rest of ax has been loaded."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual import getters, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.keys import format_key

from ax_tui.core import config, paths
from ax_tui.ui.display.text import Paragraph, line
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.messages import PaneChosen
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.preferences import keymap_of
from ax_tui.ui.tui.widgets.reader import Reader

if TYPE_CHECKING:
    from ax_tui.actions.overview import Overview

WANTS_THE_DEMO = "demo"
_STEPS = ("review", "verdicts", "install", "demo")


class StartPane(Page):
    BINDINGS = [
        Binding("enter,a", "review", "Review", id="start.review", tooltip="Open the top proposal"),
        Binding(
            "v",
            "verdicts",
            "Verdicts",
            id="start.verdicts",
            tooltip="Open the verdicts that are due",
        ),
        Binding(
            "i",
            "install",
            "Install hooks",
            id="start.install",
            tooltip="See the diff, then install the hooks",
        ),
        Binding("d", "demo", "Demo", id="start.demo", tooltip="Leave, and open the demo"),
    ]

    reader = getters.query_one(Reader)
    found: Overview | None = None

    def compose(self) -> ComposeResult:
        yield Reader([line("Looking at your history…", "dim")])

    def enter(self, key: str | None = None) -> None:
        self.screen.set_focus(self.reader)
        self.call_after_refresh(self.reload)

    @work(exclusive=True, group="rows", exit_on_error=False)
    async def reload(self) -> None:
        def look() -> Overview:
            from ax_tui.actions.overview import overview

            return overview()

        self.found = found = await in_thread(look)
        self.refresh_bindings()
        bound = {
            b.id: b.key for b in (*self.BINDINGS, *self.app.BINDINGS) if isinstance(b, Binding)
        }
        chosen = bound | keymap_of(config.load_or_default())
        steps = [f"start.{step}" for step in _STEPS if self.check_action(step, ())] + ["app.help"]
        if found.unreflected and not self.is_filling:
            steps.insert(0, "app.reflect")
        keys = {step.partition(".")[2]: format_key(chosen[step].split(",")[0]) for step in steps}
        keys = {step: key.replace("⏎", "enter") for step, key in keys.items()}

        def describe() -> list[Paragraph]:
            from ax_tui.ui.display.overview import overview_lines

            return list(overview_lines(found, self.is_filling, keys))

        self.reader.show(await in_thread(describe), keep_position=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        found = self.found
        offers = {
            "review": found and found.proposals,
            "verdicts": found and found.due,
            "install": found and not found.has_hooks and paths.present_clients(),
            "demo": found
            and not (found.proposals or found.experiments or self.is_filling or self.app.is_web),
        }
        return bool(offers.get(action, True))

    def action_review(self) -> None:
        if self.found:
            self.post_message(PaneChosen("proposals", self.found.proposals[0].sig))

    def action_verdicts(self) -> None:
        self.post_message(PaneChosen("experiments"))

    def action_install(self) -> None:
        from ax_tui.ui.tui.screens.install import offer_to_install

        offer_to_install(self)

    def action_demo(self) -> None:
        self.app.exit(WANTS_THE_DEMO)
