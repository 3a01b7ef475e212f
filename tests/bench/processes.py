"""Run a command in a home of its own, and measure it."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

from tests.bench import histories

AX = [sys.executable, "-m", "ax_tui"]
SAMPLE_SECONDS = 0.1


class Run(NamedTuple):
    """`cpu` includes its children's. `peaks` are megabytes: its own, and then each worker's."""

    wall: float
    cpu: float
    peaks: list[float]
    out: bytes


class Home:
    """A folder with a history in it, and a clock that stands at that history's end."""

    def __init__(self, folder):
        self.folder, self.data = folder, folder.with_name("ax")
        self.env = {
            "HOME": str(folder),
            "AX_HOME": str(self.data),
            "AX_NOW": histories.end_of(folder),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
        }

    def unread(self, workers=None):
        """Start again with nothing stored."""
        shutil.rmtree(self.data, ignore_errors=True)
        if workers is not None:
            self.data.mkdir(mode=0o700)
            (self.data / "config.toml").write_text(f"[ingest]\nworkers = {workers}\n")
        return self

    def ax(self, *words):
        return self.run(*AX, *words)

    def run(self, *command, **variables):
        peaks, ended = {}, threading.Event()
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            started = time.monotonic()
            process = subprocess.Popen(
                command, env=self.env | variables, cwd=self.folder, stdout=out, stderr=err
            )
            sampler = threading.Thread(target=_sample, args=[process.pid, peaks, ended])
            sampler.start()
            try:
                _, process.returncode, used = os.wait4(process.pid, 0)
                wall = time.monotonic() - started
            finally:
                ended.set()
                sampler.join()
            out.seek(0)
            err.seek(0)
            if process.returncode:
                raise SystemExit(f"This failed: {' '.join(command)}\n{err.read().decode()}")
            return Run(wall, used.ru_utime + used.ru_stime, list(peaks.values()), out.read())


def _sample(parent, peaks, ended):
    """From /proc, since `wait4` gives only the largest of a process and its children."""
    while not ended.wait(SAMPLE_SECONDS):
        with contextlib.suppress(OSError):  # A process has just ended, or there is no /proc.
            children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
            workers = [
                pid
                for pid in children
                if b"pool_worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
            ]
            for pid in (parent, *workers):
                if status := Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2]:
                    peaks[pid] = int(status.split()[0]) * 1024 / 1e6
