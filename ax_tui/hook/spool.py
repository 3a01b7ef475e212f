"""Leave an event for the worker, and start the worker unless it is running."""

from __future__ import annotations

import json
import os
import sys
import time

from ax_tui.core import clock
from ax_tui.core.places import endpoint_of, profile_of
from ax_tui.hook import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ax_tui.hook.files import Json

# Reached only if the worker cannot run, and then the transcripts still have everything.
MAX_WAITING = 2000
LOCK_DESCRIPTOR = 9


def record_of(client: str, event: str, payload: Json) -> Json:
    """Ids and paths only."""
    agent = None if event.startswith(("Session", "Stop")) else payload.get("agent_id")
    return {
        "event": event,
        "client": client,
        "profile": profile_of(client),
        "session": str(agent or payload["session_id"])[:100],
        "endpoint": endpoint_of(client, os.environ),
        "at": clock.now(),
    }


def append(folder: str, record: Json) -> None:
    """A file for each event, so that no hook ever waits for another or for a database."""
    name = f"{folder}/spool/{time.time_ns()}-{os.getpid()}"
    with open(files.create(name + ".new"), "w", encoding="ascii") as file:
        json.dump(record, file)
    if len(os.listdir(f"{folder}/spool")) > MAX_WAITING:
        os.unlink(name + ".new")
    else:
        os.rename(name + ".new", name + ".json")


def wake_worker(folder: str) -> None:
    """The worker inherits the lock, so that a burst of hooks starts only one."""
    lock = files.create(f"{folder}/worker.lock")
    if not files.try_lock(lock):
        return
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
    command = [sys.executable, "-P", "-m", "ax_tui.loop.workers", str(LOCK_DESCRIPTOR)]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    actions = [*quiet, (os.POSIX_SPAWN_DUP2, lock, LOCK_DESCRIPTOR)]
    try:
        os.posix_spawn(sys.executable, command, env, file_actions=actions, setsid=True)
    except NotImplementedError:  # A Python that was built for old systems, as conda's is.
        os.posix_spawn(sys.executable, command, env, file_actions=actions, setpgroup=0)
