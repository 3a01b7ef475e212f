"""What recurs, costliest first, whether or not anybody knows its fix."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding

from ax_tui.core.text import has_words
from ax_tui.fixes.reflect.patterns import Pattern, list_patterns
from ax_tui.ui.display.columns import sessions_column, toll_column
from ax_tui.ui.display.reflect import pattern_lines
from ax_tui.ui.display.text import Paragraph, with_code
from ax_tui.ui.tui.messages import Acted, PaneChosen
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.preferences import with_keys
from ax_tui.ui.tui.screens.decisions import EditDialog
from ax_tui.ui.tui.widgets.row_list import Row


class PatternsPane(Pane):
    TITLE = "Patterns"
    STARTS_HERE = True
    BINDINGS = [
        Binding(
            "e",
            "word",
            "Word a fix",
            id="patterns.word",
            tooltip="Say in your own words what to do about it",
        ),
        Binding("a", "open", "Open", id="patterns.open", tooltip="Go to its proposal"),
    ]

    def __init__(self, name: str, is_filling: bool) -> None:
        super().__init__(name, is_filling)
        self._found: dict[str, Pattern] = {}

    def find(self, matching: str) -> list[str]:
        found = list_patterns(self.scope)
        self._found |= {pattern.id: pattern for pattern in found}
        return [
            pattern.id
            for pattern in found
            if not matching or has_words(f"{pattern.headline} {pattern.kind}", matching)
        ]

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        return {key: self._row(self._found[key]) for key in keys}

    @staticmethod
    def _row(pattern: Pattern) -> Row:
        proposal = pattern.proposal
        fate = Text(f"fix {proposal.status}", "green") if proposal else Text("no fix", "yellow")
        detail = Text.assemble(sessions_column(pattern.sessions), toll_column(pattern.toll), fate)
        return Row(with_code(pattern.headline), detail)

    def describe(self, key: str) -> Iterable[Paragraph]:
        how = "Press `{patterns.word}` to word a fix, or `{app.reflect}` to have your model try."
        return pattern_lines(self._found[key], with_keys(how))

    def when_empty(self) -> str:
        return "No patterns yet. One appears when an error, a request or a correction recurs in two sessions."

    @property
    def _current(self) -> Pattern | None:
        return self._found.get(self.rows.current or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("word", "open"):
            return self._current is not None and bool(self._current.proposal) == (action == "open")
        return super().check_action(action, parameters)

    def action_open(self) -> None:
        if self._current and self._current.proposal:
            self.post_message(PaneChosen("proposals", self._current.proposal.sig))

    def action_word(self) -> None:
        from ax_tui.actions.reflect import word_a_fix

        if not (pattern := self._current):
            return
        proposed: list[str] = []

        def show_it(_: None) -> None:
            for sig in proposed:
                self.post_message(PaneChosen("proposals", sig))
                self.ax.remember(
                    Acted(with_keys("Proposed. Press {proposals.accept} to accept it."), None)
                )

        heading = "What should the agent do? Numbered lines make a skill"
        dialog = EditDialog(
            "", lambda text: proposed.append(word_a_fix(pattern, text).sig), heading
        )
        self.app.push_screen(dialog, show_it)
