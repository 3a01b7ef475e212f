"""Turn a transcript into chunks of events, from where it was left. It saves nothing, so a worker can do it."""

import io
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any

from msgspec import Struct

from ax_tui.clients.transcripts.files import Transcript, open_transcript
from ax_tui.clients.transcripts.lines import BadLine, read_lines
from ax_tui.clients.transcripts.reader import Reader, reader_of
from ax_tui.core.events import Batch
from ax_tui.history.ingest.exclusions import Exclusions

CHUNK_BYTES = 8 << 20
# It bounds what a worker holds. The rest of a longer transcript is read as it is saved.
CHUNKS_AHEAD = 4
_WINDOW = 4096
# The formats are private and keep changing. A row of an unforeseen shape costs only itself.
ODD_ROW = (BadLine, TypeError, ValueError, AttributeError, LookupError, RecursionError)


class Bookmark(Struct, frozen=True):
    """Where a reader stopped. It holds while the file still begins with what was read."""

    offset: int = 0
    fingerprint: bytes = b""
    skipped_lines: int = 0
    state: bytes = b""


class Request(Struct, frozen=True):
    transcript: Transcript
    bookmark: Bookmark
    is_known: bool
    is_outdated: bool


class Chunk(Struct, frozen=True):
    """`row_times` are given if it revises what an earlier reading stored."""

    batch: Batch
    end: Bookmark
    size: int
    skipped_lines: int
    is_last: bool
    row_times: set[float] | None


def read_ahead(exclusions: Exclusions, requests: list[Request]) -> list[list[Chunk | OSError]]:
    """The first chunks of each, and then the error that stopped it, if one did."""
    found: list[list[Chunk | OSError]] = [[] for _ in requests]
    for request, own in zip(requests, found, strict=True):
        try:
            for chunk in chunks_of(request, exclusions):
                own.append(chunk)
                if len(own) == CHUNKS_AHEAD:
                    break
        except OSError as error:
            own.append(error)
    return found


def chunks_of(request: Request, exclusions: Exclusions) -> Iterator[Chunk]:
    """Raises OSError when the transcript cannot be read."""
    rows = reader_of(request.transcript.client).snapshot(request.transcript.path)
    return _added_lines(request, exclusions) if rows is None else _whole(request, exclusions, rows)


def _added_lines(request: Request, exclusions: Exclusions) -> Iterator[Chunk]:
    transcript, start = request.transcript, request.bookmark
    with (
        open_transcript(transcript.path) as stream,
        open_transcript(transcript.path, _WINDOW) as probe,
    ):
        head = probe.read(_WINDOW)
        if start.offset and start.fingerprint != _fingerprint(head, probe, start.offset):
            start = Bookmark()
        reader = reader_of(transcript.client)(transcript, start.state)
        is_last = False
        while not is_last:
            offset, skipped, is_last = start.offset, 0, True
            times = set[float]() if request.is_outdated else None
            for begin, offset, line in read_lines(stream, start.offset):
                skipped += not _feed(reader, line, begin, times)
                if offset - start.offset >= CHUNK_BYTES:
                    is_last = False
                    break
            reader.leave_out(exclusions.excludes_path)
            batch, state = reader.take()
            fingerprint = _fingerprint(head, probe, offset)
            end = Bookmark(offset, fingerprint, start.skipped_lines + skipped, state)
            yield Chunk(batch, end, offset - start.offset, skipped, is_last, times)
            start = end
            # A reader goes on changing its sessions and open calls, which this chunk holds too.
            reader = reader if is_last else reader_of(transcript.client)(transcript, state)


def _whole(request: Request, exclusions: Exclusions, rows: Iterable[bytes]) -> Iterator[Chunk]:
    """Any row may have changed, so each reading revises the one before it."""
    transcript = request.transcript
    reader = reader_of(transcript.client)(transcript, b"")
    times = set[float]() if request.is_known else None
    skipped = sum(not _feed(reader, row, index, times) for index, row in enumerate(rows))
    reader.leave_out(exclusions.excludes_path)
    batch, _ = reader.take()
    yield Chunk(batch, Bookmark(skipped_lines=skipped), transcript.size, skipped, True, times)


def _feed(reader: Reader[Any], row: bytes | None, offset: int, times: set[float] | None) -> bool:
    """False if the row was skipped."""
    try:
        if row is None:
            raise BadLine
        reader.feed(row, offset)
    except ODD_ROW:
        return False
    finally:
        if times is not None:
            times.add(reader.at)
    return True


def _fingerprint(head: bytes, probe: io.BufferedIOBase, offset: int) -> bytes:
    """Both ends of what has been read: they change when a file is replaced or cut short."""
    probe.seek(max(0, offset - _WINDOW))
    return blake2b(head[:offset] + probe.read(min(offset, _WINDOW)), digest_size=16).digest()
