"""Read sessions from the folder of JSON files that OpenCode kept before it had a database."""

import contextlib
import glob
import os
from collections.abc import Iterator, Set
from pathlib import Path

from msgspec import Struct, field

from ax_tui.clients.opencode.rows import (
    DAMAGE,
    OPEN_MESSAGES,
    Header,
    Listed,
    Row,
    Times,
    decode,
)


class _Timed(Struct):
    time: Times = field(default_factory=Times)


class _Session(_Timed):
    directory: str = ""
    title: str = ""
    version: str = ""
    parent_id: str | None = field(default=None, name="parentID")
    permission: object = None


def stamp_of(path: str) -> tuple[tuple[int, int], ...]:
    """Each session and message has a folder in one of these. Empty if there are none."""
    found = (Path(path, name) for name in ("session", "message", "part"))
    return tuple((each.stat().st_mtime_ns, 0) for each in found if each.is_dir())


def sessions_in(path: str, without: Set[str]) -> list[Listed]:
    """Raises OSError."""
    found = []
    for file in _session_files(path, "*"):
        if file.stem not in without:
            messages = _files_in(Path(path, "message", file.stem))
            last = messages[-OPEN_MESSAGES:]
            parts = [part for each in last for part in _files_in(Path(path, "part", each.stem))]
            with contextlib.suppress(FileNotFoundError):
                updated = max(each.stat().st_mtime_ns for each in (file, *last, *parts))
                found.append(Listed(file.stem, len(messages), updated // 1_000_000))
    return found


def session_of(path: str, session: str) -> list[Header | Row]:
    """Nothing if it has been deleted. Raises OSError."""
    for file in _session_files(path, glob.escape(session)):
        try:
            info = decode(file.read_bytes(), _Session)
            created = int(info.time.created or 0)
        except DAMAGE as error:
            raise OSError(0, f"{file.name} is damaged; restore it, or move it away") from error
        header = Header(session, created, info.directory, info.title, info.version)
        header.parent_id, header.permission = info.parent_id or "", str(info.permission)
        rows = list(_rows(path, session))
        header.fork_session_id = _origin(path, header, rows)
        return [header, *rows]
    return []


def _rows(path: str, session: str) -> Iterator[Row]:
    for file in _files_in(Path(path, "message", session)):
        parts = _files_in(Path(path, "part", file.stem))
        yield Row(file.stem, file.read_bytes(), [part.read_bytes() for part in parts])


def _origin(path: str, fork: Header, rows: list[Row]) -> str:
    """A fork's copied messages keep their times, so it begins when its original does."""
    began = _time_of(rows[0].data) if rows else 0
    if not 0 < began < fork.created_ms:
        return ""
    for file in _session_files(path, "*"):
        first = _files_in(Path(path, "message", file.stem))[:1]
        is_alike = first and _time_of(first[0].read_bytes()) == began
        if is_alike and _time_of(file.read_bytes()) <= began:
            return file.stem
    return ""


def _time_of(data: bytes) -> float:
    try:
        return decode(data, _Timed).time.created or 0
    except DAMAGE:
        return 0


def _session_files(path: str, pattern: str) -> list[Path]:
    return sorted(Path(path, "session").glob(f"*/{pattern}.json"))


def _files_in(folder: Path) -> list[Path]:
    """Oldest first, as their names are ids that rise with time."""
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except (FileNotFoundError, NotADirectoryError):
        return []
