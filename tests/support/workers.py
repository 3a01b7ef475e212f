"""Make a small history worth workers, and watch the workers that a pool starts."""

import os
import select
import subprocess
from multiprocessing.connection import Connection

from ax_tui.history.ingest import loader
from ax_tui.history.session import sharing


def share_any_load(patch):
    """Each file and each session is a task. Only this process is patched, never a worker."""
    patch.setattr(loader, "BYTES_WORTH_WORKERS", 1)
    patch.setattr(loader, "TASK_BYTES", 1)
    patch.setattr(sharing, "TURNS_WORTH_WORKERS", 1)
    patch.setattr(sharing, "TASK_TURNS", 1)


class Workers:
    """`on_message` is called before each task is sent, and before each result is taken.

    Every worker holds one end of a pipe, which closes when the last has ended, whoever its parent is by then.
    """

    def __init__(self, patch):
        self.started, self.results, self.failures = [], 0, 0
        self.on_message = lambda: None
        self._lifeline, self._held = os.pipe()
        start, send, receive = subprocess.Popen.__init__, Connection.send, Connection.recv

        def starting(process, command, *args, **options):
            if "ax_tui.core.pool_worker" not in command:
                return start(process, command, *args, **options)
            options["pass_fds"] = [self._held, *options.get("pass_fds", ())]
            start(process, command, *args, **options)
            return self.started.append(process)

        def sending(connection, task):
            self.on_message()
            send(connection, task)

        def receiving(connection):
            self.on_message()
            try:
                result = receive(connection)
            except (EOFError, OSError):
                self.failures += 1
                raise
            self.results += 1
            return result

        patch.setattr(subprocess.Popen, "__init__", starting)
        patch.setattr(Connection, "send", sending)
        patch.setattr(Connection, "recv", receiving)

    @property
    def running(self):
        return [each for each in self.started if each.poll() is None]

    def kill_one(self):
        """False if none is running."""
        for process in self.running[:1]:
            process.kill()
            process.wait()
            return True
        return False

    def have_all_ended(self):
        """Also those of a forked child. The wait only keeps a failure from hanging."""
        os.close(self._held)
        has_closed = bool(select.select([self._lifeline], [], [], 60)[0])
        os.close(self._lifeline)
        self._lifeline, self._held = os.pipe()
        return has_closed

    def close(self):
        os.close(self._held)
        os.close(self._lifeline)
