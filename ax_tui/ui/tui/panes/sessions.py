"""Sessions, newest first, with their sub-agents under them."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding

from ax_tui.core import times
from ax_tui.core.text import count
from ax_tui.history.queries import sessions
from ax_tui.history.queries.sessions import SessionView
from ax_tui.history.queries.story import story_of
from ax_tui.ui.display.sessions import title_of
from ax_tui.ui.display.story import story_lines
from ax_tui.ui.display.text import Paragraph, literal
from ax_tui.ui.tui.clipboard import copy
from ax_tui.ui.tui.messages import Noted, TurnChosen
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.widgets.row_list import Row

FIRST_ROWS = 100


def session_row(session: SessionView, is_nested: bool, *notes: Text) -> Row:
    first, second = ("  ↳ ", "    ") if session.role and is_nested else ("", "")
    detail = [literal(second + times.brief(session.started_at), "dim"), *notes]
    detail += [
        literal(each, "dim") for each in (session.project, session.role or session.client) if each
    ]
    return Row(literal(first + title_of(session)), Text.assemble((" · ", "dim")).join(detail))


class SessionsPane(Pane):
    TITLE = "Sessions"
    BINDINGS = [
        Binding(
            "enter",
            "transcript",
            "Transcript",
            id="sessions.open",
            tooltip="Read the whole transcript",
        ),
        Binding(
            "y",
            "copy",
            "Copy resume",
            id="sessions.copy",
            tooltip="Copy the command that resumes it",
        ),
    ]

    def find(self, matching: str) -> list[str]:
        return sessions.top_session_ids(matching, repository=self.scope.repository)

    def find_first(self, matching: str) -> list[str]:
        return sessions.top_session_ids(
            matching, repository=self.scope.repository, limit=FIRST_ROWS
        )

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        found = sessions.sessions_by_id(keys)
        nested = sessions.with_known_parents(found)
        return {
            session.id: session_row(session, session.id in nested, *self._notes(session))
            for session in found
        }

    @staticmethod
    def _notes(session: SessionView) -> list[Text]:
        calls = Text(count(session.tool_calls, "call"), "dim")
        return (
            [calls, Text(f"{session.failed_calls:,} failed", "red")]
            if session.failed_calls
            else [calls]
        )

    def describe(self, key: str) -> Iterable[Paragraph]:
        return story_lines(story_of(sessions.find_session(key)), in_the_app=True)

    def when_empty(self) -> str:
        return f"{sessions.why_no_sessions()} New sessions appear here as they happen."

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("transcript", "copy"):
            return self.rows.current is not None
        return super().check_action(action, parameters)

    def on_row_list_chosen(self) -> None:
        self.action_transcript()

    def action_transcript(self) -> None:
        self.post_message(TurnChosen(self.rows.current or ""))

    def action_copy(self) -> None:
        command = sessions.find_session(self.rows.current or "").resume_command
        copy(self.app, command)
        self.post_message(Noted(f"Copied: {command}"))
