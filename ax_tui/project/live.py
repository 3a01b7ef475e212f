"""The checks that sessions have run lately, read straight from their transcripts.

The session that is asking has not been ingested yet, and inside a sandbox it cannot be.
"""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from ax_tui.core.events import Event
from ax_tui.friction import commands as cmd
from ax_tui.friction import gates
from ax_tui.friction.timeline import Timeline
from ax_tui.ingest import spool
from ax_tui.ingest.reading import ODD_ROW
from ax_tui.rules.places import Place
from ax_tui.sources.files import Transcript, find_transcripts, open_transcript
from ax_tui.sources.lines import read_lines
from ax_tui.sources.registry import READERS

MAX_TRANSCRIPTS = 30


class Run(NamedTuple):
    """`at` is when it was over."""

    name: str
    typed: str
    kind: str
    folder: str
    passed: bool
    at: float
    session: str


def checks_run_since(checkout: str, since: float) -> list[Run]:
    """In this checkout, and not in another worktree of it. Oldest first."""
    every = find_transcripts(spool.profiles(), lambda path, error: None)
    recent = [each for each in every if each.modified_ns / 1e9 >= since][:MAX_TRANSCRIPTS]
    runs = [
        run for each in recent for timeline in _timelines(each) for run in _runs(timeline, checkout)
    ]
    return sorted((each for each in runs if each.at >= since), key=lambda each: each.at)


def _timelines(transcript: Transcript) -> Iterator[Timeline]:
    reader = READERS[transcript.client](transcript, b"")
    with contextlib.suppress(OSError), open_transcript(transcript.path) as stream:
        for offset, _, line in read_lines(stream, 0):
            with contextlib.suppress(*ODD_ROW):
                reader.feed(line or b"", offset)
    batch, _ = reader.take()
    by_session: dict[str, list[Event]] = {}
    for event in batch.events.values():
        by_session.setdefault(event.session, []).append(event)
    for session, events in by_session.items():
        yield Timeline(session, events, batch.sessions[session].cwd)


def _runs(timeline: Timeline, checkout: str) -> Iterator[Run]:
    for index, call in enumerate(timeline.events):
        for command in timeline.commands(call):
            kind = gates.check_kind(command)
            passed = gates.passed(timeline, call, command) if kind else None
            if kind and passed is not None:
                folder = os.path.join(timeline.cwd, call.cwd, os.path.expanduser(command.folder))
                if os.path.isdir(folder) and Place(folder).root == checkout:
                    # What a formatter changes in the course of a call is part of that call.
                    following = timeline.events[index + 1 : index + 2]
                    is_answered = bool(following) and following[0].kind != "prompt"
                    yield Run(
                        *(" ".join(cmd.head(command)), cmd.shown(command, timeline.cwd), kind),
                        os.path.realpath(folder)[len(checkout) + 1 :],
                        *(passed, following[0].at if is_answered else call.at, timeline.session),
                    )
