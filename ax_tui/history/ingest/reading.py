"""Read one transcript from where it was left, saving as it goes."""

import io
import os
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any

from msgspec import Struct

from ax_tui.clients.transcripts.files import open_transcript
from ax_tui.clients.transcripts.lines import BadLine, read_lines
from ax_tui.clients.transcripts.reader import Reader, reader_of
from ax_tui.history.ingest import saving
from ax_tui.history.ingest.exclusions import Exclusions
from ax_tui.history.ingest.plan import Job
from ax_tui.history.ingest.revising import Revision
from ax_tui.store.graph import source_files
from ax_tui.store.graph.source_files import EXCLUDED, SourceFile

CHUNK_BYTES = 8 << 20
_WINDOW = 4096
_UNFINISHED = -1
_NO_VERSION = 0
# The formats are private and keep changing. A row of an unforeseen shape costs only itself.
ODD_ROW = (BadLine, TypeError, ValueError, AttributeError, LookupError, RecursionError)


class Chunk(Struct, frozen=True):
    size: int
    sessions: set[int]
    skipped_lines: int


class Reading:
    def __init__(self, job: Job, exclusions: Exclusions) -> None:
        self._job, self._exclusions, self._file = job, exclusions, job.file
        self._reader_type = reader_of(job.transcript.client)
        self._offset = self._skipped = 0
        is_outdated = source_files.is_outdated(job.file, self._reader_type.VERSION)
        self._revision = Revision() if is_outdated else None

    def chunks(self) -> Iterator[Chunk]:
        """Save the transcript a chunk at a time. Raises OSError when it cannot be read."""
        rows = self._reader_type.snapshot(self._job.transcript.path)
        return self._added_lines() if rows is None else self._whole(rows)

    def _added_lines(self) -> Iterator[Chunk]:
        transcript = self._job.transcript
        with (
            open_transcript(transcript.path) as stream,
            open_transcript(transcript.path, _WINDOW) as probe,
        ):
            head = probe.read(_WINDOW)
            reader = self._reader_type(transcript, self._resume(head, probe))
            more = True
            while more:
                start, skipped, more = self._offset, 0, False
                for begin, self._offset, line in read_lines(stream, start):
                    skipped += not self._feed(reader, line, begin)
                    if self._offset - start >= CHUNK_BYTES:
                        more = True
                        break
                self._skipped += skipped
                changed = self._save(reader, _fingerprint(head, probe, self._offset), more)
                if changed is None:
                    return
                yield Chunk(self._offset - start, changed, skipped)

    def _whole(self, rows: Iterable[bytes]) -> Iterator[Chunk]:
        """Any row may have changed, so each reading revises the one before it."""
        self._revision = None if self._file is None else Revision()
        reader = self._reader_type(self._job.transcript, b"")
        self._skipped = sum(not self._feed(reader, row, index) for index, row in enumerate(rows))
        if (changed := self._save(reader, None, more=False)) is not None:
            yield Chunk(self._job.transcript.size, changed, self._skipped)

    def _feed(self, reader: Reader[Any], row: bytes | None, offset: int) -> bool:
        """False if the row was skipped."""
        try:
            if row is None:
                raise BadLine
            reader.feed(row, offset)
        except ODD_ROW:
            return False
        finally:
            if self._revision:
                self._revision.times.add(reader.at)
        return True

    def _save(self, reader: Reader[Any], fingerprint: bytes | None, more: bool) -> set[int] | None:
        """The sessions that changed, or None if all are excluded. With no fingerprint, no state is kept."""
        reader.leave_out(self._exclusions.excludes_path)
        batch, state = reader.take()
        if self._revision:
            self._revision.note(batch)
        if not self._exclusions.filter(batch):
            self._offset, self._skipped = EXCLUDED, 0
            self._record(b"", b"", more=False)
            return None
        file = self._record(fingerprint or b"", state if fingerprint else b"", more)
        changed = saving.save(batch, file)
        if self._revision and not more:
            changed |= self._revision.finish(file)
            saving.count_again(changed)
        return changed

    def _resume(self, head: bytes, probe: io.BufferedIOBase) -> bytes:
        """The reader's saved state, if the file still begins with what was read before."""
        if not (found := source_files.with_state(self._file)):
            return b""
        (last, state), transcript = found, self._job.transcript
        edited_in_place = os.fsdecode(last.path) == transcript.path and last.size == transcript.size
        if (
            edited_in_place
            or last.read_to == EXCLUDED
            or last.reader_version != self._reader_type.VERSION
            or last.fingerprint != _fingerprint(head, probe, last.read_to)
        ):
            return b""
        self._offset, self._skipped = last.read_to, last.skipped_lines
        return bytes(state)

    def _record(self, fingerprint: bytes, state: bytes, more: bool) -> int:
        transcript = self._job.transcript
        record = SourceFile(
            self._file,
            os.fsencode(transcript.path),
            transcript.client,
            _UNFINISHED if more else transcript.size,
            transcript.modified_ns,
            # A revision that is interrupted starts again.
            _NO_VERSION if more and self._revision else self._reader_type.VERSION,
            self._offset,
            fingerprint,
            self._skipped,
        )
        self._file = source_files.save(record, state)
        return self._file


def _fingerprint(head: bytes, probe: io.BufferedIOBase, offset: int) -> bytes:
    """Both ends of what has been read: they change when a file is replaced or cut short."""
    probe.seek(max(0, offset - _WINDOW))
    return blake2b(head[:offset] + probe.read(min(offset, _WINDOW)), digest_size=16).digest()
