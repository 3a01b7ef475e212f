"""Sessions, newest first, with their sub-agents under them."""

from collections.abc import Iterable, Mapping

from rich.text import Text
from textual.binding import Binding

from ax_tui.core import times
from ax_tui.core.text import compact, count
from ax_tui.history.queries import sessions
from ax_tui.history.queries.sessions import SessionView
from ax_tui.history.queries.story import story_of
from ax_tui.ui.display.sessions import title_of
from ax_tui.ui.display.story import story_lines
from ax_tui.ui.display.text import Paragraph, column, literal, with_code
from ax_tui.ui.tui.messages import TurnChosen
from ax_tui.ui.tui.panes.pane import Pane
from ax_tui.ui.tui.widgets.row_list import Row

FIRST_ROWS = 100


def session_row(session: SessionView, is_nested: bool, *notes: Text) -> Row:
    """`notes` are columns."""
    when = column(times.brief(session.started_at), 12)
    if is_nested and session.role:
        when = column(f"    {session.role}", 12)
    who = literal(f"{session.project}  {session.client}".lstrip(), "dim")
    lead = "  ↳ " if is_nested and session.role else ""
    return Row(with_code(lead + title_of(session)), Text.assemble(when, *notes, who))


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

    _places: Mapping[str, int] = {}

    def find(self, matching: str) -> list[str]:
        return self._found(matching, limit=0)

    def find_first(self, matching: str) -> list[str]:
        return self._found(matching, FIRST_ROWS)

    def _found(self, matching: str, limit: int) -> list[str]:
        ids = sessions.top_session_ids(matching, repository=self.scope.repository, limit=limit)
        self._places = sessions.places_among_main(ids)
        return ids

    def fetch(self, keys: list[str]) -> dict[str, Row]:
        found = sessions.sessions_by_id(keys)
        nested = sessions.with_known_parents(found)
        return {
            session.id: session_row(session, session.id in nested, *self._notes(session))
            for session in found
        }

    @staticmethod
    def _notes(session: SessionView) -> list[Text]:
        calls = f"{compact(session.tool_calls):>3} call{'s' * (session.tool_calls != 1)}"
        failed = f"{session.failed_calls:>2,} failed" if session.failed_calls else ""
        return [column(calls, 9), column(failed, 9, "red")]

    def position(self) -> str:
        """Sub-agents are listed, but are not counted as sessions here or anywhere."""
        place, total = (
            self._places.get(self.rows.current or "", 0),
            max(self._places.values(), default=0),
        )
        others = len(self.rows.keys) - total
        return (
            f"{place:,} of {total:,}" + f", and {count(others, 'sub-agent')}" * bool(others)
            if total
            else ""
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
        self.app.copy_to_clipboard(command)
        self.ax.say(f"Copied: {command}")
