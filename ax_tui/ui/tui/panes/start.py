"""The home screen. It is drawn before the rest of ax has been loaded."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from textual import getters, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.keys import format_key

from ax_tui.core import config, paths
from ax_tui.core.clients import HOOKS
from ax_tui.ui.display.text import Paragraph, line
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.messages import PaneChosen
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.preferences import keymap_of
from ax_tui.ui.tui.widgets.reader import Reader

if TYPE_CHECKING:
    from ax_tui.actions.overview import Overview
    from ax_tui.history.queries.scope import Scope

WANTS_THE_DEMO = "demo"
# In the order of what is most worth doing.
_STEPS = ("start.verdicts", "app.reflect", "start.review", "start.install", "start.demo")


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

    @cached_property
    def _last_look(self) -> float | None:
        from ax_tui.actions.overview import begin_look

        return begin_look()

    @work(exclusive=True, group="rows", exit_on_error=False)
    async def reload(self) -> None:
        def look() -> Overview:
            from ax_tui.actions.overview import overview
            from ax_tui.history.queries.scope import known_scope_here

            return overview(self.scope or known_scope_here(), self._last_look)

        self.found = await in_thread(look)
        self.refresh_bindings()
        await self._draw()

    async def on_resize(self) -> None:
        await self._draw()

    async def _draw(self) -> None:
        if (found := self.found) is None:
            return
        keys, size = self._keys(found), self.reader.scrollable_content_region.size

        def describe() -> list[Paragraph]:
            from ax_tui.ui.display.overview import overview_lines

            return list(overview_lines(found, self.is_filling, keys, size))

        self.reader.show(await in_thread(describe), keep_position=True)

    def _keys(self, found: Overview) -> dict[str, str]:
        """The key for each step that is on offer."""
        bindings = (*self.BINDINGS, *self.app.BINDINGS)
        bound = {binding.id: binding.key for binding in bindings if isinstance(binding, Binding)}
        chosen, keys = bound | keymap_of(config.load_or_default()), {}
        for step in _STEPS:
            name = step.partition(".")[2]
            may_reflect = found.unreflected and not self.is_filling
            if may_reflect if name == "reflect" else self.check_action(name, ()):
                keys[name] = format_key(chosen[step].split(",")[0]).replace("⏎", "enter")
        return keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        found = self.found
        offers = {
            "review": found and found.proposals,
            "verdicts": found and found.due,
            "install": found and not found.has_hooks and HOOKS.keys() & paths.present_clients(),
            "choose_project": found and len(found.projects) > 1,
            "demo": found
            and not (found.proposals or found.fixes or self.is_filling or self.app.is_web),
        }
        return bool(offers.get(action, True))

    def action_review(self) -> None:
        if self.found:
            self.post_message(PaneChosen("proposals", self.found.proposals[0].sig))

    def action_verdicts(self) -> None:
        self.post_message(PaneChosen("experiments"))

    def action_choose_project(self) -> None:
        from ax_tui.ui.tui.screens.project import ProjectScreen

        def show(scope: Scope | None) -> None:
            self.scope = scope or self.scope
            self.reload()

        self.app.push_screen(ProjectScreen(), show)

    def action_install(self) -> None:
        from ax_tui.ui.tui.screens.install import offer_to_install

        offer_to_install(self)

    def action_demo(self) -> None:
        self.app.exit(WANTS_THE_DEMO)
