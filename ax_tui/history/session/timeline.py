"""One session as it is analysed. Commands are parsed and diagnosed at most once."""

import os
import posixpath
import re
from functools import cached_property

from ax_tui.core.events import Event
from ax_tui.core.paths import WORKTREE_FOLDERS
from ax_tui.core.shell import parser as shell
from ax_tui.history.session.diagnosis import Diagnosis, diagnose
from ax_tui.store.graph import sessions
from ax_tui.store.graph.events import events_of

CHARACTERS_PER_TOKEN = 4
# What the model spends on writing a call and reading its result, besides their text.
TOKENS_PER_CALL = 80
LONGEST_CALL = 600
# A call may wait this long for a person's approval.
LONGEST_WAIT = 12 * 3600
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_WORKTREES = "|".join(map(re.escape, WORKTREE_FOLDERS))
_WORKTREE = re.compile(rf"^(?:{_WORKTREES})/[^/]+(?:/|$)")


class Timeline:
    def __init__(
        self,
        session: str,
        events: list[Event],
        cwd: str,
        checkout: str | None = None,
        repository: str | None = None,
        role: str = "",
    ) -> None:
        self.session, self.events, self.cwd = session, events, cwd
        self.checkout, self.repository, self.role = checkout or cwd, repository, role
        self.calls = [event for event in events if event.kind == "call"]
        # What a check can apply to: prompts, and the calls that ran or were denied.
        self.steps = [
            event
            for event in events
            if event.kind == "prompt" or event.outcome in ("ok", "failed", "denied")
        ]
        self._commands: dict[str, list[shell.Command]] = {}
        self._diagnoses: dict[int, Diagnosis | None] = {}
        self._paths: dict[tuple[str, str], str | None] = {}

    def part(self, start: int, end: int) -> "Timeline":
        """Those turns alone. What was parsed and diagnosed is shared."""
        if start == 0 and end >= len(self.events):
            return self
        setting = self.cwd, self.checkout, self.repository, self.role
        part = Timeline(self.session, self.events[start:end], *setting)
        part._commands, part._diagnoses, part._paths = self._commands, self._diagnoses, self._paths
        return part

    def commands(self, call: Event) -> list[shell.Command]:
        if call.tool != "shell":
            return []
        if call.text not in self._commands:
            self._commands[call.text] = shell.parse(call.text)
        return self._commands[call.text]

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

    def end_of(self, index: int) -> float:
        """When the call at this index was over at the latest. Calls sent together start together."""
        at = self.events[index].at
        following = self.events[index + 1 : index + 20]
        ends = (event.at for event in following if event.kind != "call" or event.at > at + 2)
        return min(next(ends, at + LONGEST_CALL), at + LONGEST_WAIT)

    def relative(self, path: str) -> str:
        return path.removeprefix(self.cwd + "/") if self.cwd else path

    def in_project(self, path: str, folder: str = "") -> str | None:
        """A path from the top of the checkout, the same in every worktree. None if it is outside."""
        if (path, folder) not in self._paths:
            self._paths[path, folder] = self._from_the_top(path, folder)
        return self._paths[path, folder]

    def _from_the_top(self, path: str, folder: str) -> str | None:
        path, top = path.replace("\\", "/"), self.checkout.replace("\\", "/").rstrip("/")
        if path.startswith(("~", "$")):
            return None
        if not _ABSOLUTE.match(path):
            path = posixpath.join((folder or self.cwd).replace("\\", "/"), path)
        path = posixpath.normpath(path)
        if not path.startswith(top + "/") and os.path.isdir(self.cwd):
            path = os.path.realpath(path)  # The checkout is known without its symlinks.
        if not (path + "/").startswith(top + "/"):
            return None
        return _WORKTREE.sub("", path[len(top) + 1 :])

    @cached_property
    def unquoted_lines(self) -> dict[int, str]:
        return {
            step.key: shell.without_quoting(step.text)
            for step in self.steps
            if step.tool == "shell"
        }

    @cached_property
    def edits(self) -> list[tuple[Event, str]]:
        """Each edit that was made to a file of the project, with that file."""
        return [
            (call, own)
            for call in self.calls
            if call.tool == "edit" and call.outcome == "ok"
            for path in call.paths
            if (own := self.in_project(path, call.cwd))
        ]


def timeline_of(number: int, only_steps: bool = False) -> Timeline:
    session_id, cwd, checkout, repository, role = sessions.setting_of(number)
    return Timeline(
        session_id,
        events_of(number, session_id, "steps" if only_steps else "all"),
        cwd,
        checkout,
        repository,
        role,
    )


def tokens_of(calls: list[Event]) -> int:
    """An estimate, since the clients do not record tokens call by call."""
    text = sum(len(call.text) + min(call.output_size, 40_000) for call in calls)
    return text // CHARACTERS_PER_TOKEN + TOKENS_PER_CALL * len(calls)
