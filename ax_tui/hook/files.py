"""The small files that hooks read and keep."""

from __future__ import annotations

import fcntl
import json
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

LOCK_TRIES = 100


def read_json(path: str) -> Json | None:
    try:
        with open(path, "rb") as file:
            value: Json = json.loads(file.read())
    except FileNotFoundError:
        return None
    return value


def create(path: str) -> int:
    try:
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def cwd_of(payload: Json) -> str:
    cwd = payload.get("cwd")
    return cwd if isinstance(cwd, str) and cwd else os.getcwd()


class SessionState:
    """What hooks remember about one session: ids, counts and checksums, never its text.

    Parallel calls take turns, for a tenth of a second at most.
    """

    def __init__(self, folder: str, session: str) -> None:
        name = "".join(c for c in session if c.isascii() and (c.isalnum() or c == "-"))[:100]
        self._path = f"{folder}/sessions/{name}.json"

    def __enter__(self) -> Json:
        self._file = create(self._path)
        for _ in range(LOCK_TRIES):
            if try_lock(self._file):
                break
            time.sleep(0.001)
        self._saved = os.read(self._file, 1 << 20)
        try:
            self._state: Json = dict(json.loads(self._saved or b"{}"))
        except (ValueError, TypeError):
            self._state = {}
        return self._state

    def __exit__(self, *error: object) -> None:
        data = json.dumps(self._state).encode()
        if data != self._saved:
            os.pwrite(self._file, data, 0)
            os.ftruncate(self._file, len(data))
        os.close(self._file)
