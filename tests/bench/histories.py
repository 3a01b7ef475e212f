"""The homes that hold a history, and filling one with real transcripts."""

import os
import re
import shutil
import subprocess
from pathlib import Path

_PLACES = {(".claude", "projects"), (".codex", "sessions")}
_STAMP = re.compile(rb'"timestamp": ?"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)')


def transcripts_in(folder):
    """Each transcript below a folder, with its place in a home."""
    for path in sorted(Path(folder).absolute().rglob("*.jsonl")):
        starts = [n for n in range(len(path.parts)) if path.parts[n : n + 2] in _PLACES]
        if starts:
            yield path, Path(*path.parts[starts[-1] :])


def gather(home, sources):
    """Each transcript goes in once, unchanged. It is not linked, as a turn is added to one."""
    for source in sources:
        if not (found := list(transcripts_in(source))):
            raise SystemExit(f"{source} has no transcripts in .claude/projects or .codex/sessions.")
        for path, place in found:
            (home / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, home / place)


def size_of(home):
    return sum(path.stat().st_size for path, _ in transcripts_in(home))


def end_of(home):
    """The time of the last row."""
    stamps = []
    for path, _ in transcripts_in(home):
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 20_000))
            stamps += _STAMP.findall(file.read())[-1:]
    return f"{max(stamps).decode()}+00:00"


def new_repository(home, name):
    folder = home / "code" / name
    folder.mkdir(parents=True)
    author = "-c", "user.name=Dev", "-c", "user.email=dev@example.com"
    for words in (
        ("init", "-qb", "main"),
        (*author, "commit", "-qm", f"Start {name}", "--allow-empty"),
    ):
        env = {"HOME": str(home), "PATH": os.environ["PATH"]}
        subprocess.run(["git", *words], cwd=folder, env=env, check=True)
    return folder
