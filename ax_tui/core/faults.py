"""A short log of what went wrong where nobody was watching. `ax doctor` reads it."""

from __future__ import annotations

import os
import time

NAME = "faults.log"
MAX_BYTES = 64_000


def log(folder: str, where: str, problem: str) -> None:
    path = os.path.join(folder, NAME)
    try:
        if os.path.exists(path) and os.path.getsize(path) > MAX_BYTES:
            os.replace(path, path + ".old")
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
            file.write(f"{time.time():.0f}\t{where}\t{' '.join(problem.split())[:400]}\n")
    except OSError:  # There is nowhere left to say so.
        return


def locate(error: BaseException) -> str:
    """The kind of error and where it arose, without a message that might quote a transcript."""
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    place = (
        f" at {os.path.basename(frame.tb_frame.f_code.co_filename)}:{frame.tb_lineno}"
        if frame
        else ""
    )
    reason = f" ({error.strerror})" if isinstance(error, OSError) else ""
    return f"{type(error).__name__}{reason}{place}"
