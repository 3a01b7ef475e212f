"""Read one transcript from where it was left, saving as it goes."""

import io
import os
from collections.abc import Iterator
from hashlib import blake2b

from msgspec import Struct

from ax_tui.clients.transcripts.files import open_transcript
from ax_tui.clients.transcripts.lines import BadLine, read_lines
from ax_tui.clients.transcripts.reader import reader_of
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
# Both formats are private and keep changing. A row of an unforeseen shape costs only itself.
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
                    try:
                        if line is None:
                            raise BadLine
                        reader.feed(line, begin)
                    except ODD_ROW:
                        skipped += 1
                    if self._revision:
                        self._revision.times.add(reader.at)
                    if self._offset - start >= CHUNK_BYTES:
                        more = True
                        break
                reader.leave_out(self._exclusions.excludes_path)
                batch, state = reader.take()
                if self._revision:
                    self._revision.note(batch)
                if not self._exclusions.filter(batch):
                    self._offset = EXCLUDED
                    self._record(b"", b"", more=False)
                    return
                self._skipped += skipped
                file = self._record(_fingerprint(head, probe, self._offset), state, more)
                changed = saving.save(batch, file)
                if self._revision and not more:
                    changed |= self._revision.finish(file)
                    saving.count_again(changed)
                yield Chunk(self._offset - start, changed, skipped)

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
