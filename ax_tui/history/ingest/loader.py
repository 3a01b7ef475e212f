"""Load whatever is new in the clients' folders, newest first."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import tee

from ax_tui.clients.transcripts.files import find_transcripts
from ax_tui.clients.transcripts.reader import reader_of
from ax_tui.clients.transcripts.stores import find_stores, newest_first, transcripts_in
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client
from ax_tui.core.pool import Pool, in_groups
from ax_tui.core.text import plain
from ax_tui.history.ingest import spool, store_marks
from ax_tui.history.ingest.exclusions import Exclusions, current_exclusions
from ax_tui.history.ingest.intake import Intake
from ax_tui.history.ingest.nearness import nearest_first
from ax_tui.history.ingest.plan import Job, jobs_for
from ax_tui.history.ingest.reading import Chunk, read_ahead
from ax_tui.store.database import graph
from ax_tui.store.graph import queues, sessions

COMMIT_SECONDS = 0.25
# Less than this is read before a worker has paid for its start.
BYTES_WORTH_WORKERS = 24 << 20
TASK_BYTES = 3 << 20


@dataclass
class Progress:
    """What one run has read so far. `unreadable` maps a path to the reason."""

    files: int = 0
    total_files: int = 0
    bytes: int = 0
    total_bytes: int = 0
    skipped_lines: int = 0
    sessions: set[int] = field(default_factory=set)
    unreadable: dict[str, str] = field(default_factory=dict)

    @property
    def activity(self) -> str:
        if self.bytes < self.total_bytes:
            return f"Reading {self.files:,} of {self.total_files:,} files"
        return "Looking for lessons"

    def cannot_read(self, path: str, error: OSError) -> None:
        self.unreadable[plain(path)] = error.strerror or str(error)


def load(
    progress: Progress, pool: Pool, since: float | None = None, here_first: bool = False
) -> Iterator[None]:
    """Pauses after each commit, so that the caller can show progress, analyse or stop."""
    exclusions = current_exclusions()
    exclusions.reconsider_excluded_files()
    stores = find_stores(CLIENTS, progress.cannot_read)
    changed = [store for store in stores if not store_marks.is_read(store)]
    transcripts = find_transcripts(spool.profiles(), progress.cannot_read)
    transcripts += transcripts_in(changed, progress.cannot_read)
    unopened = tuple(f"{store.path}/" for store in stores if store not in changed)
    jobs = jobs_for(newest_first(transcripts), since, unopened)
    progress.total_files += len(jobs)
    progress.total_bytes += sum(job.transcript.size for job in jobs)
    if sum(job.unread_bytes for job in jobs) >= BYTES_WORTH_WORKERS:
        pool.start()
        jobs = nearest_first(jobs) if here_first else jobs
    steps = (True for _ in _read_and_save(jobs, exclusions, pool, progress))
    more, commits = bool(jobs), 0
    while more:
        # A commit costs more as the graph grows, so a long load makes them up to five times as seldom.
        commits += 1
        deadline = time.monotonic() + COMMIT_SECONDS * min(5, 1 + commits / 20)
        with graph.writing():
            while (more := next(steps, False)) and time.monotonic() < deadline:
                pass
        yield
    for store in changed:
        if since is None and plain(store.path) not in progress.unreadable:
            store_marks.note_read(store)
    for client in {transcript.client for transcript in transcripts}:
        _give_titles(client, progress, any(job.transcript.client == client for job in jobs))


def _read_and_save(
    jobs: list[Job], exclusions: Exclusions, pool: Pool, progress: Progress
) -> Iterator[None]:
    groups = in_groups(jobs, lambda job: job.unread_bytes, TASK_BYTES)
    to_read, to_save = tee([Intake(job, exclusions) for job in group] for group in groups)
    requests = ([intake.request for intake in group] for group in to_read)
    for read in pool.map(partial(read_ahead, exclusions), requests):
        for intake, ahead in zip(next(to_save), read, strict=True):
            yield from _save(intake, ahead, progress)


def _save(intake: Intake, ahead: list[Chunk | OSError], progress: Progress) -> Iterator[None]:
    transcript = intake.transcript
    end = progress.bytes + transcript.size
    try:
        for chunk, changed in intake.save(ahead):
            progress.bytes = min(end, progress.bytes + chunk.size)
            progress.sessions |= changed
            progress.skipped_lines += chunk.skipped_lines
            yield
        progress.files += 1
    except OSError as error:
        progress.cannot_read(transcript.store or transcript.path, error)
    progress.bytes = end


def _give_titles(client: Client, progress: Progress, has_new_sessions: bool) -> None:
    reader, mark = reader_of(client), f"{client} titles"
    if (index := reader.titles_file()) is None:
        return
    try:
        stamp = str(index.stat().st_mtime_ns) if index.exists() else None
        if stamp is None or (stamp == queues.mark(mark) and not has_new_sessions):
            return
        names = reader.read_titles()
    except OSError as error:
        progress.cannot_read(str(index), error)
        return
    with graph.writing():
        sessions.set_titles(names)
        queues.set_mark(mark, stamp)
