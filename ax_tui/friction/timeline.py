"""One session as the detectors see it. Commands are parsed and diagnosed at most once."""

from ax_tui.core.events import Event
from ax_tui.friction.diagnosis import Diagnosis, diagnose
from ax_tui.rules import shell
from ax_tui.store.database import graph
from ax_tui.store.events import events_of

CHARACTERS_PER_TOKEN = 4
# What the model spends on writing a call and reading its result, besides their text.
TOKENS_PER_CALL = 80


class Timeline:
    def __init__(self, session: str, events: list[Event], cwd: str) -> None:
        self.session, self.events, self.cwd = session, events, cwd
        self.calls = [event for event in events if event.kind == "call"]
        # What a check can apply to: prompts, and the calls that ran or were denied.
        self.steps = [
            e for e in events if e.kind == "prompt" or e.outcome in ("ok", "failed", "denied")
        ]
        self._commands: dict[int, list[shell.Command]] = {}
        self._diagnoses: dict[int, Diagnosis | None] = {}

    def commands(self, call: Event) -> list[shell.Command]:
        if call.tool != "shell":
            return []
        if call.key not in self._commands:
            self._commands[call.key] = shell.parse(call.text)
        return self._commands[call.key]

    def diagnosis(self, call: Event) -> Diagnosis | None:
        """Why a shell call failed, whether or not its exit code says that it did."""
        if call.tool != "shell" or not (
            call.outcome == "failed" or (call.outcome == "ok" and call.output)
        ):
            return None
        if call.key not in self._diagnoses:
            self._diagnoses[call.key] = diagnose(call, self.commands(call))
        return self._diagnoses[call.key]

    def succeeded(self, call: Event) -> bool:
        return call.outcome == "ok" and self.diagnosis(call) is None

    def relative(self, path: str) -> str:
        return path.removeprefix(self.cwd + "/") if self.cwd else path


def timeline_of(number: int) -> Timeline:
    session_id, cwd = graph.rows("SELECT id, cwd FROM session WHERE number = ?", number).fetchone()
    return Timeline(session_id, events_of(number, session_id), cwd)


def tokens_of(calls: list[Event]) -> int:
    """An estimate, since the clients do not record tokens call by call."""
    text = sum(len(call.text) + min(call.output_size, 40_000) for call in calls)
    return text // CHARACTERS_PER_TOKEN + TOKENS_PER_CALL * len(calls)
