"""What the first reading of a history costs, beside a bare pass over the same files."""

import sys
from pathlib import Path
from statistics import median

from ax_tui.core.pool import MOST_WORKERS
from tests.bench import histories, peers

BARE_PASS = """import json, pathlib
for path in pathlib.Path.home().rglob('*.jsonl'):
    for line in path.open('rb'):
        try: json.loads(line)
        except ValueError: pass"""
CORES = 8
_SHARED_WORK = str(Path(__file__).with_name("shared_work.py"))


class ColdIngest:
    """Each run has a bare pass just before it, as a machine's speed drifts. It leaves the history read."""

    def __init__(self, home, rounds):
        self.home, self.size = home, histories.size_of(home.folder)
        self.workers = min(MOST_WORKERS, CORES - 1)
        self.alone, self.split, self.usual = [], [], []
        for _ in range(rounds):
            self.alone.append((self._bare(), home.unread(0).ax("ingest")))
            probe = sys.executable, "-P", _SHARED_WORK
            self.split.append((self._bare(), home.unread(self.workers).run(*probe)))
            self.usual.append((self._bare(), home.unread().ax("ingest")))
        self.cpu = median(run.cpu for _, run in self.usual)
        self.wall = median(run.wall for _, run in self.usual)

    def _bare(self):
        return self.home.run(sys.executable, "-c", BARE_PASS).cpu

    def figures(self, agentsview):
        speed = self.size / 1e6 / self.wall
        yield "Cold ingest", f"{self.wall:.1f} s, {speed:.0f} MB/s, {self.cpu:.1f} CPU s"
        for name, runs in (("the default workers", self.usual), ("no workers", self.alone)):
            wait = median(run.wall / bare for bare, run in runs)
            cpu = median(run.cpu / bare for bare, run in runs)
            yield f"Over the bare pass, with {name}", f"wait {wait:.1f}x, CPU {cpu:.1f}x"
        yield from self._on_more_cores()
        for name, runs in (
            ("the default workers", self.usual),
            (f"{self.workers} workers", self.split),
            ("no workers", self.alone),
        ):
            yield f"Peak memory, with {name}", _memory(max((run.peaks for _, run in runs), key=sum))
        stored = sum(path.stat().st_size for path in self.home.data.rglob("*") if path.is_file())
        yield "Disk, of the input", f"{stored / self.size:.0%}"
        if agentsview:
            peer = peers.agentsview_sync(self.home, agentsview)
            ratios = f"wait {peer.wall / self.wall:.1f}x, CPU {peer.cpu / self.cpu:.1f}x"
            yield "agentsview's, over ax's", ratios

    def _on_more_cores(self):
        """At best the serial work overlaps with the workers', and at worst, by Amdahl's law, none does."""
        serial = median(float(run.out) / run.cpu for _, run in self.split)
        cpu, processes = median(run.cpu / bare for bare, run in self.split), self.workers + 1
        best, worst = max(serial, 1 / processes), serial + (1 - serial) / processes
        yield f"Serial share of the CPU, with {self.workers} workers", f"{serial:.0%}"
        yield (
            f"Predicted wait on {CORES} cores, over the bare pass",
            f"{best * cpu:.1f}x to {worst * cpu:.1f}x",
        )


def _memory(peaks):
    if not peaks:
        return "not measured"
    parent, *workers = (f"{each:.0f}" for each in peaks)
    return f"parent {parent} MB" + (f", workers {', '.join(workers)} MB" if workers else "")
