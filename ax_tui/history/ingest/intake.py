"""One transcript on its way into the graph: where its reading starts, and saving each chunk."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from ax_tui.clients.transcripts.reader import reader_of
from ax_tui.history.ingest import saving
from ax_tui.history.ingest.exclusions import Exclusions
from ax_tui.history.ingest.plan import Job
from ax_tui.history.ingest.reading import Bookmark, Chunk, Request, chunks_of
from ax_tui.history.ingest.revising import Revision
from ax_tui.store.graph import source_files
from ax_tui.store.graph.source_files import EXCLUDED, SourceFile

_UNFINISHED = -1
_NO_VERSION = 0


class Intake:
    def __init__(self, job: Job, exclusions: Exclusions) -> None:
        self.transcript, self._file, self._exclusions = job.transcript, job.file, exclusions
        self._version = reader_of(job.transcript.client).VERSION
        self._revision = Revision()
        is_known = job.file is not None
        is_outdated = is_known and source_files.is_outdated(job.file, self._version)
        bookmark = self._bookmark() if is_known and not is_outdated else Bookmark()
        self.request = Request(job.transcript, bookmark, is_known, is_outdated)

    def save(self, ahead: list[Chunk | OSError]) -> Iterator[tuple[Chunk, set[int]]]:
        """Save what was read ahead, and then the rest. Yields the sessions that each chunk changed."""
        for chunk in self._all_chunks(ahead):
            if chunk.row_times is not None:
                self._revision.note(chunk.batch, chunk.row_times)
            if not self._exclusions.filter(chunk.batch):
                self._record(Bookmark(EXCLUDED), self.transcript.size, self._version)
                return
            yield chunk, self._save(chunk)

    def _all_chunks(self, ahead: list[Chunk | OSError]) -> Iterator[Chunk]:
        for chunk in ahead:
            if isinstance(chunk, OSError):
                raise chunk
            yield chunk
            if chunk.is_last:
                return
            rest = replace(self.request, bookmark=chunk.end)
        yield from chunks_of(rest, self._exclusions)

    def _save(self, chunk: Chunk) -> set[int]:
        revises = chunk.row_times is not None
        if not chunk.is_last:
            # A revision that is interrupted starts again.
            version = _NO_VERSION if revises else self._version
            return saving.save(chunk.batch, self._record(chunk.end, _UNFINISHED, version))
        file = self._record(chunk.end, self.transcript.size, self._version)
        changed = saving.save(chunk.batch, file)
        if revises:
            changed |= self._revision.finish(file)
            saving.count_again(changed)
        return changed

    def _bookmark(self) -> Bookmark:
        if not (found := source_files.with_state(self._file)):
            return Bookmark()
        (last, state), transcript = found, self.transcript
        if os.fsdecode(last.path) == transcript.path and last.size == transcript.size:
            return Bookmark()  # It was edited in place.
        return Bookmark(last.read_to, last.fingerprint, last.skipped_lines, bytes(state))

    def _record(self, end: Bookmark, size: int, version: int) -> int:
        transcript = self.transcript
        record = SourceFile(
            self._file,
            os.fsencode(transcript.path),
            transcript.client,
            size,
            transcript.modified_ns,
            version,
            end.offset,
            end.fingerprint,
            end.skipped_lines,
        )
        self._file = source_files.save(record, end.state)
        return self._file
