"""Ingest and queries on a history of any size, beside its peers, in one run.

python -m tests.bench.scale [--source FOLDER] [--megabytes 300 3000] [--agentsview PATH] [--ccusage PATH]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.bench import histories

AX = [sys.executable, "-m", "ax_tui"]
NO_NETWORK = ["unshare", "--user", "--map-root-user", "--net"]
BARE_PASS = """import json, pathlib
for path in pathlib.Path.home().rglob('*.jsonl'):
    for line in path.open('rb'):
        try: json.loads(line)
        except ValueError: pass"""
REPEATS = 7
TOKENS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadTokens",
    "cache_write": "cacheCreationTokens",
}


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    out: bytes


def run(home, *command, **variables):
    env = {"HOME": str(home), "AX_HOME": str(home / "ax"), "PATH": os.environ["PATH"], **variables}
    with tempfile.TemporaryFile() as out:
        started = time.monotonic()
        process = subprocess.Popen(
            command, env=env, cwd=home, stdout=out, stderr=subprocess.DEVNULL
        )
        _, status, used = os.wait4(process.pid, 0)
        wall, process.returncode = time.monotonic() - started, status
        if status:
            raise SystemExit(f"This failed: {' '.join(command)}")
        out.seek(0)
        peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        return Run(wall, used.ru_utime + used.ru_stime, peak, out.read())


def build(source, home, megabytes):
    if source is None:
        histories.invent(source := home.parent / "invented")
    return histories.replicate(source, home, megabytes)


def add_a_turn(path):
    rows = (
        json.loads(line) for line in path.open("rb") if b'"type":"user"' in line.replace(b" ", b"")
    )
    first = next(row for row in rows if row["type"] == "user")
    turn = {key: first[key] for key in ("type", "sessionId", "cwd", "timestamp")}
    turn |= {"uuid": str(uuid.uuid4()), "message": {"role": "user", "content": "And the next one?"}}
    with path.open("a") as file:
        file.write(json.dumps(turn) + "\n")


def ingest_figures(home, size, agentsview):
    bare = min(run(home, sys.executable, "-c", BARE_PASS).cpu for _ in range(2))
    cold = run(home, *AX, "ingest")
    stored = sum(path.stat().st_size for path in (home / "ax").rglob("*") if path.is_file())
    yield "Cold ingest", f"{cold.cpu:.1f} CPU s, {size / 1e6 / cold.cpu:.0f} MB/s"
    yield "Its CPU, over the bare pass's", f"{cold.cpu / bare:.1f}x"
    if agentsview:
        peer = run(
            home, *NO_NETWORK, agentsview, "sync", AGENTSVIEW_NO_DAEMON="1", DO_NOT_TRACK="1"
        )
        yield (
            "Its speed, over agentsview's",
            f"{peer.cpu / cold.cpu:.1f}x by CPU, {peer.wall / cold.wall:.1f}x by the clock",
        )
    yield "Memory", f"{cold.megabytes:.0f} MB"
    yield "Disk, of the input", f"{stored / size:.0%}"


def token_figures(home, sessions, ccusage):
    for client in ("claude", "codex"):
        peer = run(home, *NO_NETWORK, ccusage, client, "daily", "--offline", "--json")
        theirs = json.loads(peer.out)["totals"]
        ours = {
            kind: sum(e["tokens"][kind] for e in sessions if e["client"] == client)
            for kind in TOKENS
        }
        unequal = [
            f"{kind} {ours[kind] / max(1, theirs.get(key, 0)):.3f}x"
            for kind, key in TOKENS.items()
            if ours[kind] != theirs.get(key, 0)
        ]
        found = ", ".join(unequal) or "equal"
        yield (
            f"Tokens of {client}, over ccusage's",
            found if theirs.get("totalTokens") else "it read none",
        )


def waiting_figures(home, sessions):
    start = median(run(home, sys.executable, "-c", "import json").wall for _ in range(REPEATS))
    repositories = [each["repository"] for each in sessions if each["repository"]]
    busiest = max(set(repositories), key=repositories.count)
    largest = max(home.glob(".claude/projects/*/*.jsonl"), key=lambda path: path.stat().st_size)
    commands = {
        "Catch-up after one turn": ["ingest"],
        "`recall`": ["recall", "test", "--all"],
        "`sessions here`": ["sessions", "here", "--repo", busiest, "--days", "3650"],
        "`improve list`": ["improve", "list"],
        "`--help`": ["--help"],
    }
    for name, command in commands.items():
        waits = []
        for _ in range(REPEATS):
            if command == ["ingest"]:
                add_a_turn(largest)
            waits.append(run(home, *AX, *command).wall)
        yield name, f"{median(waits) * 1000:.0f} ms, {median(waits) / start:.0f}x Python's start"


def measure(options, megabytes):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        # A child's peak memory starts at its parent's, so the history is built in another process.
        with ProcessPoolExecutor(1) as pool:
            size = pool.submit(build, options.source, home, megabytes).result()
        figures = dict(ingest_figures(home, size, options.agentsview))
        listed = run(home, *AX, "sessions", "list", "--subagents", "--limit", "0", "--json")
        sessions = json.loads(listed.out)["sessions"]
        if options.ccusage:
            figures |= token_figures(home, sessions, options.ccusage)
        return f"{size / 1e6:,.0f} MB", figures | dict(waiting_figures(home, sessions))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--source", help="A folder with .claude or .codex in it. Else a history is invented."
    )
    parser.add_argument("--megabytes", type=int, nargs="+", default=[300, 3000])
    for peer in ("agentsview", "ccusage"):
        parser.add_argument(
            f"--{peer}", default=shutil.which(peer), help="Left out if it is not found."
        )
    options = parser.parse_args()
    columns = dict(measure(options, each) for each in options.megabytes)
    print("| Measure |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for name in next(iter(columns.values())):
        print(f"| {name} |", " | ".join(each[name] for each in columns.values()), "|")


if __name__ == "__main__":
    main()
