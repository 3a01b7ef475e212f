"""How long commands take once a history has been read, and the app when none of it has."""

import fcntl
import json
import re
import sys
import uuid
from collections import Counter
from pathlib import Path
from statistics import median

from tests.bench.processes import AX
from tests.bench.terminal import terminal

REPEATS = 7
LONGEST_WAIT = 600


def busiest_repository(sessions):
    places = Counter(each["repository"] for each in sessions if each["repository"])
    return places.most_common(1)[0][0]


def command_figures(home, repository):
    start = median(home.run(sys.executable, "-c", "import json").wall for _ in range(REPEATS))
    transcripts = home.folder.glob(".claude/projects/*/*.jsonl")
    largest = max(transcripts, key=lambda path: path.stat().st_size, default=None)
    commands = {"Catch-up after one turn": ["ingest"]} if largest else {}
    commands |= {
        "`recall`": ["recall", "test", "--all"],
        "`sessions here`": ["sessions", "here", "--repo", repository, "--days", "3650"],
        "`improve list`": ["improve", "list"],
        "`status`": ["status"],
        "`report`": ["report", "--all"],
        "`reflect dossier`": ["reflect", "dossier", "--repo", repository],
        "`--help`": ["--help"],
    }
    for name, command in commands.items():
        waits = []
        for _ in range(REPEATS):
            if command == ["ingest"]:
                _add_a_turn(largest)
            waits.append(home.ax(*command).wall)
        yield name, f"{median(waits) * 1000:.0f} ms, {median(waits) / start:.0f}x Python's start"


def _add_a_turn(path):
    with path.open("rb") as file:
        rows = (json.loads(line) for line in file if b'"type":"user"' in line.replace(b" ", b""))
        first = next(row for row in rows if row["type"] == "user")
    turn = {key: first[key] for key in ("type", "sessionId", "cwd", "timestamp")}
    turn |= {"uuid": str(uuid.uuid4()), "message": {"role": "user", "content": "And the next one?"}}
    with path.open("a") as file:
        file.write(json.dumps(turn) + "\n")


def first_proposal(home, repository):
    """From starting the app in a repository to a proposal of that one's own. It leaves the history part read."""
    listed = json.loads(home.ax("improve", "list", "--limit", "0", "--json").out)["proposals"]
    titles = [each["title"] for each in listed if each["repository"] == repository]
    if not (titles and Path(repository).is_dir()):
        return "not measured: the repository has no proposal, or is not on disk"
    # A title may be cut short, and its backticks drawn as a style.
    starts = (re.escape(title.replace("`", "")[:32].encode()) for title in titles)
    env = home.unread().env | {"TERM": "xterm-256color"}
    with terminal([*AX, "tui"], repository, env) as screen:
        shown_at = screen.wait_for_words(re.compile(b"|".join(starts)), LONGEST_WAIT)
    # The app's worker outlives it by a moment, and would still be writing.
    with (home.data / "catch-up.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
    return f"{shown_at - screen.started_at:.1f} s"
