"""Run a program in a real terminal, press keys, and time what it draws."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path

_STYLING = re.compile(rb"\x1b\[[0-9;]*m|`")


class Terminal:
    def __init__(self, descriptor):
        self.descriptor, self.started_at = descriptor, time.perf_counter()

    def wait_for(self, text):
        seen = b""
        while text not in seen:
            assert select.select([self.descriptor], [], [], 30)[0], f"No {text} in {seen[-3000:]}"
            seen += os.read(self.descriptor, 1 << 16)
        return time.perf_counter()

    def wait_for_words(self, pattern, seconds):
        """However they are styled."""
        seen, deadline = b"", time.perf_counter() + seconds
        while not pattern.search(_STYLING.sub(b"", seen)):
            left = deadline - time.perf_counter()
            assert left > 0, f"No {pattern} in {seen}"
            if select.select([self.descriptor], [], [], left)[0]:
                seen = seen[-3000:] + os.read(self.descriptor, 1 << 16)
        return time.perf_counter()

    def rest(self, seconds):
        """Returns what was drawn meanwhile."""
        seen, deadline = b"", time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self.descriptor], [], [], left)[0]:
                seen += os.read(self.descriptor, 1 << 16)
        return seen

    def press(self, key, until):
        pressed_at = time.perf_counter()
        os.write(self.descriptor, key)
        return self.wait_for(until) - pressed_at


@contextmanager
def terminal(command, cwd=None, env=None):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
    screen = Terminal(ours)
    with subprocess.Popen(
        command,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=cwd or Path.home(),
        env=env,
    ) as process:
        try:
            yield screen
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
