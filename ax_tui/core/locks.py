"""File locks, which the system releases when their holder dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from ax_tui.core import paths


@contextmanager
def lock(name: str, *, wait: bool = True) -> Iterator[bool]:
    """Hold ax's lock of this name. Yields False if it is taken and `wait` is off."""
    descriptor = os.open(paths.data_folder() / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            held = True
        except BlockingIOError:
            held = False
        yield held
    finally:
        os.close(descriptor)
