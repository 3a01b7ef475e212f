"""Accepted proposals under observation, those with a checkpoint due first."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding

from ax_tui.fixes.experiments.listing import ExperimentView, find_experiment, list_experiments
from ax_tui.fixes.proposals.queue import find_proposal
from ax_tui.ui.display.experiments import experiment_lines, experiment_state, fraction, state_style
from ax_tui.ui.display.text import Paragraph, column, with_code
from ax_tui.ui.tui.decision_flows import DecisionFlows
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.undo_flows import UndoFlows
from ax_tui.ui.tui.widgets.row_list import Row


class ExperimentsPane(Pane):
    TITLE = "Experiments"
    BINDINGS = [
        Binding("a", "lock", "Lock", id="experiments.lock", tooltip="Lock the suggested verdict"),
        Binding(
            "v", "choose", "Verdict", id="experiments.choose", tooltip="Lock a verdict of your own"
        ),
        Binding(
            "U",
            "take_back",
            "Take back",
            id="experiments.undo",
            tooltip="Remove this fix, and reopen its proposal",
        ),
    ]

    def find(self, matching: str) -> list[str]:
        return [
            str(experiment.id) for experiment in list_experiments(matching, self.scope.repository)
        ]

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        return {key: self._row(find_experiment(int(key))) for key in keys}

    @staticmethod
    def _row(experiment: ExperimentView) -> Row:
        form = "trial" if experiment.is_trial else experiment.form
        detail = Text.assemble(
            column(experiment_state(experiment), 15, state_style(experiment)),
            column(f"✗ {fraction(experiment.with_fix)}", 9, ""),
            Text(form, "dim"),
        )
        return Row(with_code(experiment.draft.title), detail)

    def describe(self, key: str) -> Iterable[Paragraph]:
        return experiment_lines(find_experiment(int(key)))

    def when_empty(self) -> str:
        return (
            "No experiments yet. Press `{app.proposals}`, "
            "and accept a proposal with `{proposals.accept}` to start one."
        )

    def _selected(self) -> ExperimentView | None:
        return find_experiment(int(self.rows.current)) if self.rows.current else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "take_back":
            return (selected := self._selected()) is not None and selected.closed_at is None
        if action == "lock":
            return (selected := self._selected()) is not None and selected.suggested is not None
        if action == "choose":
            return self.rows.current is not None
        return super().check_action(action, parameters)

    def action_lock(self) -> None:
        if selected := self._selected():
            DecisionFlows(self).lock(selected, selected.suggested)

    def action_choose(self) -> None:
        if selected := self._selected():
            DecisionFlows(self).lock(selected, None)

    def action_take_back(self) -> None:
        if selected := self._selected():
            UndoFlows(self).reopen(find_proposal(selected.sig))
