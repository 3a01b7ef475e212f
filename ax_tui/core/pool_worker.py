"""A pool's worker. It ends as soon as its parent does, and on any error, which the parent then meets itself."""

import os
import pickle
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from queue import SimpleQueue

from ax_tui.core.garbage import collect_rarely


def _for_life(step: Callable[[], None]) -> None:
    try:
        while True:
            step()
    finally:
        os._exit(1)


def main() -> None:
    collect_rarely()
    parent = Connection(sys.stdin.fileno())
    tasks, results = SimpleQueue[bytes](), SimpleQueue[bytes]()
    for step in (lambda: tasks.put(parent.recv_bytes()), lambda: parent.send_bytes(results.get())):
        threading.Thread(target=_for_life, args=[step]).start()
    _for_life(lambda: results.put(pickle.dumps(pickle.loads(tasks.get())())))


if __name__ == "__main__":
    main()
