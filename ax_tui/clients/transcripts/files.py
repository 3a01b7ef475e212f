"""Find the clients' transcripts and open them."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from msgspec import Struct

from ax_tui.clients.transcripts.folders import roots
from ax_tui.core.clients import CLIENTS
from ax_tui.core.paths import Client

BUFFER_BYTES = 1 << 18
MAX_FOLDER_DEPTH = 8
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NO_TRANSCRIPTS = frozenset(("tool-results", "model-calls", "memory"))
_SHARED_NAMES = frozenset(record.transcripts.shared_name for record in CLIENTS.values())


class Transcript(Struct, frozen=True):
    client: Client
    path: str
    size: int
    modified_ns: int
    # The store that holds it, if it is no file of its own.
    store: str = ""

    @property
    def name(self) -> str:
        return self.name_of(self.path)

    @staticmethod
    def name_of(path: str) -> str:
        """What stays the same when a client moves or compresses the file."""
        folder, name = os.path.split(path.removesuffix(".zst"))
        return os.path.basename(folder) if name in _SHARED_NAMES else name.removesuffix(".jsonl")


def find_transcripts(
    profiles: list[tuple[Client, Path]], on_error: Callable[[str, OSError], None]
) -> list[Transcript]:
    """Every transcript in these clients' folders, newest first."""
    visited: set[tuple[int, int]] = set()
    found = [
        Transcript(client, path, status.st_size, status.st_mtime_ns)
        for client, root in roots(profiles)
        if root.exists()
        for path, status in _walk(
            str(root), CLIENTS[client].transcripts.suffixes, 0, visited, on_error
        )
        if _fits(path, root, CLIENTS[client].transcripts.patterns)
    ]
    return sorted(found, key=lambda transcript: (-transcript.modified_ns, transcript.path))


def _fits(path: str, root: Path, patterns: tuple[str, ...]) -> bool:
    return not patterns or any(
        PurePath(path.removeprefix(str(root))).match(f"/{pattern}") for pattern in patterns
    )


def _walk(
    folder: str,
    suffixes: tuple[str, ...],
    depth: int,
    visited: set[tuple[int, int]],
    on_error: Callable[[str, OSError], None],
) -> Iterator[tuple[str, os.stat_result]]:
    try:
        status = os.stat(folder)
        if (status.st_dev, status.st_ino) in visited:  # Symlinks are followed, but only once.
            return
        visited.add((status.st_dev, status.st_ino))
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError as error:
        on_error(folder, error)
        return
    for entry in entries:
        try:
            if entry.is_dir():
                if depth < MAX_FOLDER_DEPTH and entry.name not in _NO_TRANSCRIPTS:
                    yield from _walk(entry.path, suffixes, depth + 1, visited, on_error)
            elif entry.name.endswith(suffixes):
                status = entry.stat()
                if entry.is_file():
                    yield entry.path, status
        except OSError as error:
            on_error(entry.path, error)


def open_transcript(path: str, buffer: int = BUFFER_BYTES) -> io.BufferedIOBase:
    """A seekable stream of the transcript's lines. Reading it may raise OSError."""
    if not path.endswith(".zst"):
        return io.BufferedReader(io.FileIO(path), buffer)
    return io.BufferedReader(_Decompressed(path), buffer)


class _Decompressed(io.RawIOBase):
    """A zstd file that reports damage as OSError, like any other unreadable file."""

    def __init__(self, path: str) -> None:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        self._damage = (zstd.ZstdError, EOFError)
        self._file = zstd.ZstdFile(path)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        return self._guarded(lambda: self._file.readinto1(buffer))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._guarded(lambda: self._file.seek(offset, whence))

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()

    def _guarded(self, action: Callable[[], int]) -> int:
        try:
            return action()
        except self._damage as error:
            raise OSError(0, f"the compressed data is damaged ({error})") from error
