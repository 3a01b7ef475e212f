"""Say what a reflection would send, get a yes, and show how it goes."""

import threading
import time
from collections.abc import Iterable
from typing import Literal

from textual import work
from textual.binding import Binding

from ax_tui.actions import reflect
from ax_tui.clients.models.asking import installed_clients
from ax_tui.core.text import compact
from ax_tui.fixes.reflect.planning import Plan
from ax_tui.history.queries.scope import Scope
from ax_tui.store.database import EXPECTED
from ax_tui.ui.display.reflect import outcome_lines, plan_lines
from ax_tui.ui.display.text import Paragraph, line, literal
from ax_tui.ui.tui.background import in_thread
from ax_tui.ui.tui.errors import in_words
from ax_tui.ui.tui.messages import PaneChosen
from ax_tui.ui.tui.screens.dialog import Dialog
from ax_tui.ui.tui.widgets.reader import Reader


class ReflectDialog(Dialog[None]):
    """Enter never sends, so that a model is not paid by a slip of the hand."""

    BINDINGS = [
        Binding("y", "send", "Send it", id="reflect.send"),
        Binding("r", "read", "Read it first", id="reflect.read"),
        Binding("m", "switch_model", "Other model", id="reflect.model"),
        Binding("enter", "review", "Review them", id="reflect.review"),
        Binding("escape", "cancel", "Cancel", id="reflect.cancel"),
        *Dialog.BINDINGS,  # A key that is bound here is not inherited.
    ]

    def __init__(self, scope: Scope) -> None:
        super().__init__("Reflect", [line("Gathering the evidence…", "dim")])
        self._scope, self._cancel = scope, threading.Event()
        self._stage: Literal["planning", "asking", "running", "done"] = "planning"
        self._plan: Plan | None = None
        self._models: list[str] = [*installed_clients()]
        self._model = self._step = self._first_sig = ""

    def on_mount(self) -> None:
        self._make_a_plan()

    def on_unmount(self) -> None:
        self._cancel.set()

    def _show(self, paragraphs: Iterable[Paragraph]) -> None:
        self.query_one(Reader).show(list(paragraphs))
        self.refresh_bindings()

    @work(exit_on_error=False)
    async def _make_a_plan(self) -> None:
        try:
            self._plan = plan = await in_thread(lambda: reflect.plan(self._scope, self._model))
            told = await in_thread(lambda: list(plan_lines(plan)))
        except EXPECTED as error:
            self._plan, told = None, [line(in_words(error))]
        self._stage = "asking"
        self._show(told)

    @work(exit_on_error=False)
    async def _run(self, plan: Plan) -> None:
        started = time.monotonic()

        def tick() -> None:
            minutes, seconds = divmod(int(time.monotonic() - started), 60)
            step = "Cancelling" if self._cancel.is_set() else self._step or "Starting"
            usual = line("This takes a minute or two for each call.", "dim")
            self._show([line(f"{step}… {minutes}:{seconds:02}", "bold"), usual])

        def note(step: str) -> None:
            self._step = step

        tick()
        timer = self.set_interval(0.5, tick)
        try:
            done, outcome = await in_thread(lambda: reflect.run(plan, note, self._cancel))
        except EXPECTED as error:
            told = [line(in_words(error))]
        else:
            self._first_sig = next((proposal.sig for proposal in outcome.proposals), "")
            told = [
                line(f"{plan.backend.name} used {compact(done.tokens)} tokens.", "dim"),
                *(line(f"Not all of it was read. {error}", "red") for error in done.problems[-1:]),
                *outcome_lines(outcome),
            ]
        finally:
            timer.stop()
            self._stage = "done"
        self._show(told)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_asking = self._stage == "asking"
        offers = {
            "send": is_asking and self._plan,
            "read": is_asking and self._plan,
            "switch_model": is_asking and len(self._models) > 1,
            "review": self._first_sig,
            "cancel": self._stage == "running",
            "dismiss": self._stage != "running",
        }
        return bool(offers.get(action, True))

    def action_send(self) -> None:
        if self._plan:
            self._stage = "running"
            self._run(self._plan)

    def action_read(self) -> None:
        if self._plan:
            lines = (Paragraph(literal(each)) for each in self._plan.text.splitlines())
            self.app.push_screen(Dialog("Exactly what would be sent", lines, "-tall"))

    def action_switch_model(self) -> None:
        current = (self._plan and self._plan.terms.client) or self._model
        at = self._models.index(current) if current in self._models else -1
        self._model, self._stage = self._models[(at + 1) % len(self._models)], "planning"
        self._make_a_plan()

    def action_cancel(self) -> None:
        self._cancel.set()

    def action_review(self) -> None:
        self.app.post_message(PaneChosen("proposals", self._first_sig))
