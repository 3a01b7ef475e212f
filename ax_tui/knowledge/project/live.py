"""The checks that sessions have run lately, read straight from their transcripts.

The session that is asking has not been ingested yet, and inside a sandbox it cannot be.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.clients.transcripts.files import Transcript
from ax_tui.clients.transcripts.reader import read_output, reader_of, rows_of
from ax_tui.clients.transcripts.stores import every_transcript
from ax_tui.core.events import Event
from ax_tui.core.places import Place
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import partial_runs
from ax_tui.core.shell.parser import Command
from ax_tui.history.ingest import spool
from ax_tui.history.ingest.reading import ODD_ROW
from ax_tui.history.session import verifications
from ax_tui.history.session.timeline import Timeline
from ax_tui.knowledge.project.entry_points import EntryPoints, Step

MAX_TRANSCRIPTS = 30
_FAILED = re.compile(
    r"\*\*\* .*Error \d|\b[1-9]\d* (?:fail|error)|\bFAIL|(?i:exit(?: code| status)?[ =:]+[1-9])"
)
_PASSED = re.compile(
    r"\b[1-9]\d* pass|\b0 (?:fail|error|issue)|^ok\s|result: ok|checks passed|no (?:issues|problems|errors)"
    r"|succe(?:ss|eded)|^\s*Finished |exit(?: code| status)?[ =:]+0",
    re.IGNORECASE | re.MULTILINE,
)


class Run(NamedTuple):
    """`passed` is None where the shell hid the result. `at` is when it saw the files."""

    command: Command
    typed: str
    folder: str
    passed: bool | None
    at: float
    session: str


def checks_run_since(entry_points: EntryPoints, since: float) -> list[Run]:
    """In this checkout, and not in another worktree of it. Oldest first."""
    every = every_transcript(spool.profiles(), lambda path, error: None)
    recent = [transcript for transcript in every if transcript.modified_ns / 1e9 >= since][
        :MAX_TRANSCRIPTS
    ]
    runs = [
        run
        for transcript in recent
        for timeline in _timelines(transcript)
        for run in _runs(transcript, timeline, entry_points)
    ]
    return sorted((run for run in runs if run.at >= since), key=lambda run: run.at)


def _timelines(transcript: Transcript) -> Iterator[Timeline]:
    reader = reader_of(transcript.client)(transcript, b"")
    with contextlib.suppress(OSError):
        for offset, line in rows_of(transcript.client, transcript.path):
            with contextlib.suppress(*ODD_ROW):
                reader.feed(line or b"", offset)
    batch, _ = reader.take()
    by_session: dict[str, list[Event]] = {}
    for event in batch.events.values():
        by_session.setdefault(event.session, []).append(event)
    for session, events in by_session.items():
        yield Timeline(session, events, batch.sessions[session].cwd)


def _runs(transcript: Transcript, timeline: Timeline, entry_points: EntryPoints) -> Iterator[Run]:
    """A script that has passed is also a run of each check in it."""
    checkout = entry_points.checkout
    for index, call in enumerate(timeline.events):
        commands = timeline.commands(call)
        if any("stash" in command.argv[:3] for command in commands):  # It ran on other files.
            continue
        for command in commands:
            if cmd.is_look_around(command) or partial_runs.runs_nothing(command):
                continue
            folder = os.path.join(timeline.cwd, call.cwd, os.path.expanduser(command.folder))
            passed = verifications.passed(timeline, call, command)
            if passed is not None and os.path.isdir(folder) and Place(folder).root == checkout:
                step = Step(command, os.path.realpath(folder)[len(checkout) + 1 :])
                if not (verifications.check_kind(command) or entry_points.is_own(step)):
                    continue
                if passed and _is_masked(command, commands):
                    passed = _by_its_output(transcript, call)
                is_whole = passed and not partial_runs.narrowing(command)
                typed, at = (
                    cmd.shown(command, timeline.cwd),
                    _saw_files_at(timeline, index, command),
                )
                for each in entry_points.reached(step, surely=True) if is_whole else [step]:
                    yield Run(each.command, typed, each.folder, passed, at, timeline.session)


def _is_masked(command: Command, commands: list[Command]) -> bool:
    """Whether the line could succeed although this command failed."""
    harmless = ("&&", "|") if any("pipefail" in command.argv for command in commands) else ("&&",)
    return any(each.then not in harmless for each in commands[commands.index(command) : -1])


def _by_its_output(transcript: Transcript, call: Event) -> bool | None:
    output = (
        read_output(transcript.client, transcript.path, call.output_at or 0, call.call_id) or ""
    )
    return False if _FAILED.search(output) else True if _PASSED.search(output) else None


def _saw_files_at(timeline: Timeline, index: int, command: Command) -> float:
    """When the call began, unless it first changed the files itself, as a formatter does."""
    call, following = timeline.events[index], timeline.events[index + 1 : index + 2]
    commands = timeline.commands(call)
    changes = [
        position
        for position, each in enumerate(commands)
        if verifications.is_fixer(each)
        or not (each is command or cmd.is_look_around(each) or verifications.check_kind(each))
    ]
    changes_first = bool(changes) and changes[-1] <= commands.index(command)
    return (
        following[0].at
        if changes_first and following and following[0].kind != "prompt"
        else call.at
    )
