"""Proposals, best first, with one key for each decision."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding

from ax_tui.actions.accept import outlook
from ax_tui.core.findings import Form, Status
from ax_tui.fixes.proposals.detail import detail_of
from ax_tui.fixes.proposals.queue import ProposalView, find_proposal, list_proposals
from ax_tui.ui.display.columns import sessions_column, toll_column
from ax_tui.ui.display.proposals import proposal_lines
from ax_tui.ui.display.text import Paragraph, column, literal, with_code
from ax_tui.ui.tui.decision_flows import DecisionFlows
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.preferences import with_keys
from ax_tui.ui.tui.undo_flows import UndoFlows
from ax_tui.ui.tui.widgets.row_list import Row

_VIEWS: tuple[Status, ...] = ("open", "skipped", "rejected", "accepted")
_FORMS: tuple[Form | None, ...] = (None, "guidance", "skill", "hook", "hint")


class ProposalsPane(Pane):
    TITLE = "Proposals"
    STARTS_HERE = True
    BINDINGS = [
        Binding(
            "a", "accept", "Accept", id="proposals.accept", tooltip="See the diff, then write it"
        ),
        Binding("r", "reject", "Reject", id="proposals.reject", tooltip="Never propose this again"),
        Binding(
            "R",
            "explain",
            "Reject, with a reason",
            show=False,
            id="proposals.explain",
            tooltip="Reject it, and say why",
        ),
        Binding(
            "s", "skip", "Skip", id="proposals.skip", tooltip="Put it aside for at least a week"
        ),
        Binding(
            "space",
            "mark",
            "Mark",
            id="proposals.mark",
            tooltip="Mark this row, to reject or skip several at once",
        ),
        Binding(
            "U", "reopen", "Reopen", id="proposals.reopen", tooltip="Undo the decision on this row"
        ),
        Binding(
            "v",
            "next_view",
            "Status",
            id="proposals.view",
            tooltip="Show open, skipped, rejected or accepted",
        ),
        Binding(
            "F",
            "next_form",
            "Form",
            show=False,
            id="proposals.form",
            tooltip="Show one form: guidance, skill, hook or hint",
        ),
        Binding("e", "edit", "Edit", id="proposals.edit", tooltip="Reword the lesson"),
        Binding(
            "m",
            "redraft",
            "Redraft",
            show=False,
            id="proposals.redraft",
            tooltip="Have your model reword it",
        ),
    ]

    status: Status = "open"
    form: Form | None = None

    def __init__(self, name: str, is_filling: bool) -> None:
        super().__init__(name, is_filling)
        self._seen: dict[str, ProposalView] = {}

    def find(self, matching: str) -> list[str]:
        return [
            proposal.sig
            for proposal in list_proposals(self.status, self.form, matching, self.scope.repository)
        ]

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        self._seen |= {key: find_proposal(key) for key in keys}
        return {key: self._row(self._seen[key]) for key in keys}

    @staticmethod
    def _row(proposal: ProposalView) -> Row:
        weight = "yellow" if proposal.confidence == "high" else "dim"
        detail = Text.assemble(
            sessions_column(proposal.sessions, weight),
            toll_column(proposal.toll),
            column(proposal.form, 8),
            literal(proposal.project, "dim"),
        )
        return Row(with_code(proposal.headline), detail)

    def describe(self, key: str) -> Iterable[Paragraph]:
        proposal = find_proposal(key)
        return proposal_lines(detail_of(proposal), *outlook(proposal))

    def list_title(self) -> str:
        return " ".join(filter(None, [self.status.capitalize(), self.form, "proposals"]))

    def when_empty(self) -> str:
        if self.form:
            return f"No {self.status} {self.form} proposals. Press `{{proposals.form}}` for the next form."
        if self.scope.path and (others := len(list_proposals(self.status))):
            return f"None for this project, but {others:,} for others. Press `{{pane.project}}` to see them."
        if self.status != "open":
            return f"No {self.status} proposals. Press `{{proposals.view}}` for the next view."
        return (
            "Nothing to triage. Press `{app.reflect}` to have your model write lessons, `{app.patterns}` to see "
            "what recurs, or `{proposals.view}` to see what you have already decided."
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        has_row = self.rows.current is not None
        if action in ("reject", "explain", "skip", "mark"):
            return has_row and self.status != "accepted"
        if action in ("accept", "edit", "redraft"):
            return has_row and self.status != "accepted" and (not self.rows.marked or None)
        if action == "reopen":
            return has_row and self.status != "open" and (not self.rows.marked or None)
        if action == "back" and self.rows.marked:
            return True
        return super().check_action(action, parameters)

    def reveal(self, key: str) -> None:
        self.status, self.form = find_proposal(key).status, None
        self._seen.clear()
        self.rows.clear_marks()
        super().reveal(key)

    def _chosen(self) -> list[ProposalView]:
        """The marked rows, or else the one under the cursor, as they were last drawn."""
        keys = self.rows.marked or [self.rows.current or ""]
        return [self._seen.get(key) or find_proposal(key) for key in keys]

    def reload_now(self, select: str | None = None) -> None:
        self._seen.clear()  # The next key may come before the rows are drawn again.
        super().reload_now(select)

    def action_mark(self) -> None:
        self.rows.toggle_mark()
        self.rows.action_move(1)
        self.refresh_bindings()
        if marked := len(self.rows.marked):
            keys = "{proposals.reject} rejects and {proposals.skip} skips"
            self.ax.say(with_keys(f"{marked} marked: {keys}. Escape clears the marks."))

    def action_back(self) -> None:
        if self.rows.marked and not self.reader.has_focus and not self.filter_box.has_focus:
            self.rows.clear_marks()
            self.refresh_bindings()
        else:
            super().action_back()

    def action_accept(self) -> None:
        DecisionFlows(self).accept(self._chosen()[0])

    def action_reject(self) -> None:
        DecisionFlows(self).reject(self._chosen())

    def action_skip(self) -> None:
        DecisionFlows(self).skip(self._chosen())

    def action_edit(self) -> None:
        DecisionFlows(self).edit(self._chosen()[0])

    def action_redraft(self) -> None:
        if all(worker.group != "redraft" or worker.is_finished for worker in self.workers):
            self.run_worker(DecisionFlows(self).redraft(self._chosen()[0]), group="redraft")

    def action_reopen(self) -> None:
        UndoFlows(self).reopen(self._chosen()[0])

    def action_next_view(self) -> None:
        self.status = _VIEWS[(_VIEWS.index(self.status) + 1) % len(_VIEWS)]
        self.rows.cursor = 0
        self.reload_now()

    def action_next_form(self) -> None:
        self.form = _FORMS[(_FORMS.index(self.form) + 1) % len(_FORMS)]
        self.rows.cursor = 0
        self.reload_now()

    def action_explain(self) -> None:
        DecisionFlows(self).reject_with_a_reason(self._chosen())
