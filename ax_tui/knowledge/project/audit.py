"""What an audit finds, and the sessions that it goes by."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct

from ax_tui.core import paths
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.history.queries.scope import Scope
from ax_tui.history.session.timeline import Timeline, timeline_of
from ax_tui.hook.loading import Start, guides_at, same_folder_in
from ax_tui.knowledge.evidence import Cited
from ax_tui.knowledge.project.entry_points import EntryPoints
from ax_tui.knowledge.project.instructions import is_a_program
from ax_tui.store.graph import session_lists

Status = Literal["broken", "stale", "followed", "never_relevant", "not_checkable"]
MAX_SESSIONS = 300
MAX_EVIDENCE = 3
NO_SESSIONS = "There is no session here to go by."


class Audited(Struct, frozen=True):
    """`tokens` are paid in every session. `sessions` met its situation, and `broken_in` broke it."""

    kind: Literal["rule", "skill", "hook"]
    path: str
    line: int | None
    text: str
    tokens: int
    status: Status
    detail: str
    sessions: int = 0
    broken_in: int = 0
    since: float | None = None
    evidence: list[Cited] = []


class Witness(Struct, frozen=True):
    family: str
    client: Client
    started_at: float
    timeline: Timeline
    folder: str | None
    version: str


class History:
    """The newest sessions in scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.entry_points = EntryPoints(scope.checkout) if scope.checkout else None
        self.witnesses = [
            Witness(
                s.family,
                s.client,
                s.started_at,
                timeline_of(s.number),
                self._folder(s.cwd, s.checkout),
                s.version,
            )
            for s in session_lists.latest_with_calls(scope.within, MAX_SESSIONS)
        ]
        self._lines: dict[tuple[Client, str | None, str], dict[str, int]] = {}

    def _folder(self, cwd: str, checkout: str | None) -> str | None:
        """A session in another worktree had that one's copy of the same files."""
        return self.scope.checkout and same_folder_in(self.scope.checkout, cwd, checkout)

    @property
    def sessions(self) -> int:
        return len({witness.family for witness in self.witnesses})

    def lines_loaded(self, client: Client, folder: str | None, version: str) -> dict[str, int]:
        """How many whole lines of each file a session starts with."""
        if (key := (client, folder, version)) not in self._lines:
            guides = guides_at(Start(client, folder, str(paths.client_folder(client)), version))
            self._lines[key] = {
                guide.path: guide.loaded.count(b"\n") + (not guide.why) for guide in guides
            }
        return self._lines[key]

    def given(self, file: str, line: int, since: float | None) -> Iterator[Witness]:
        """Those that loaded this line."""
        return (
            witness
            for witness in self.witnesses
            if witness.started_at >= (since or 0)
            if line
            <= self.lines_loaded(witness.client, witness.folder, witness.version).get(file, 0)
            if witness.timeline.role not in CLIENTS[witness.client].guidance.agents_without
        )

    def why_never_loaded(self, file: str) -> str:
        """Empty if a session here loads some of it, or if there is no session."""
        starts = {(each.client, each.folder, each.version) for each in self.witnesses}
        if not starts or any(self.lines_loaded(*start).get(file) for start in starts):
            return ""
        clients = " and ".join(sorted({CLIENTS[client].title for client, _, _ in starts}))
        return f"Never loaded: the sessions here ran {clients}, which did not read this file."

    @cached_property
    def _programs(self) -> set[str]:
        timelines = (witness.timeline for witness in self.witnesses)
        return {
            c.argv[0]
            for timeline in timelines
            for call in timeline.calls
            for c in timeline.commands(call)
        }

    def is_a_program(self, word: str) -> bool:
        """Tells a command in backticks from the name of a file or a function."""
        if "/" in word:
            path = os.path.join(self.scope.checkout or "", word)
            return word in self._programs or (os.path.isfile(path) and os.access(path, os.X_OK))
        return word in self._programs or is_a_program(word)
