"""A temporary home, and ways to drive ax in it."""

import contextlib
import fcntl
import io
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from ax_tui.ui import cli
from tests.support.transcripts import day, suite_run


@dataclass
class Result:
    code: int
    out: str
    err: str


class World:
    def __init__(self, root):
        self.root, self.home, self.data = root, root / "home", root / "ax"

    def set_day(self, number):
        os.environ["AX_NOW"] = day(number).isoformat()

    def run(self, *args, stdin=""):
        """Run the command in this process, which is much quicker than starting another."""
        out, err, code = io.StringIO(), io.StringIO(), 0
        with (
            mock.patch.multiple(
                sys,
                argv=["ax", *map(str, args)],
                stdin=io.TextIOWrapper(
                    io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode())
                ),
            ),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            try:
                cli.main()
            except SystemExit as stop:
                code = stop.code or 0
        return Result(code, out.getvalue(), err.getvalue())

    def json(self, *args, stdin=""):
        result = self.run(*args, "--json", stdin=stdin)
        assert result.code == 0, result.err
        return json.loads(result.out)

    def spawn(self, *args, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        return subprocess.Popen([sys.executable, "-m", "ax_tui", *args], **(pipes | options))

    def ingest(self):
        return self.json("ingest")

    def sessions(self):
        self.ingest()
        return {
            s["id"]: s
            for s in self.json("sessions", "list", "--subagents", "--limit", 0)["sessions"]
        }

    def turns(self, session):
        self.ingest()
        return self.json("sessions", "show", session.id, "--full", "--limit", 0)["turns"]

    def retro(self, session):
        self.ingest()
        return self.json("retro", "show", session.id)

    def proposals(self, status="open"):
        self.ingest()
        return self.json("improve", "list", "--status", status, "--limit", 0)["proposals"]

    def proposed(self, cwd, sessions=3):
        """The sig of the proposal that a repeated mistake leads to."""
        for number in range(sessions):
            suite_run(cwd, day(number))
        (proposal,) = self.proposals()
        return proposal["sig"]

    def accept(self, sig, form, *more):
        return self.json("improve", "accept", sig, "--form", form, "--yes", *more)["written"]

    def settings_file(self, client):
        return self.home / (".claude/settings.json" if client == "claude" else ".codex/hooks.json")

    def start_hook(self, event, client="claude", **env):
        """Start the installed command as a client would."""
        command = json.loads(self.settings_file(client).read_text("utf-8-sig"))["hooks"][event][-1][
            "hooks"
        ][-1]["command"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(["sh", "-c", command], env=os.environ | env, text=True, **pipes)

    def hook(self, event, payload, client="claude", **env):
        """What the hook answered, if anything. It must always exit 0 and keep quiet on stderr."""
        process = self.start_hook(event, client, **env)
        out, err = process.communicate(
            payload if isinstance(payload, str) else json.dumps(payload), timeout=30
        )
        assert (process.returncode, err) == (0, "")
        answer = json.loads(out or "{}")
        return answer.get("hookSpecificOutput", answer)

    def wait_for_worker(self):
        deadline = time.monotonic() + 120
        while (self.data / "worker.lock").exists():
            with open(self.data / "worker.lock") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
            if not list(self.data.glob("spool/*.json")):
                return
            assert time.monotonic() < deadline, [
                "the spool was never drained",
                *(
                    file.read_text()
                    for file in [*self.data.glob("spool/*"), *self.data.glob("*.log")]
                ),
            ]
            time.sleep(0.05)

    @contextlib.contextmanager
    def no_worker(self):
        """Hooks find the worker's lock taken, so they start none."""
        with open(self.data / "worker.lock", "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def git(self, folder, *args):
        return subprocess.run(
            ["git", *map(str, args)], cwd=folder, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, folder, message, at, files=("cart.py",), *options, committed_at=None):
        """Change these files and commit them. Returns the SHA."""
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("a") as file:
                file.write(f"{len(message)}\n")
        self.git(folder, "add", "-A")
        with mock.patch.dict(os.environ, GIT_COMMITTER_DATE=(committed_at or at).isoformat()):
            self.git(folder, "commit", "-qm", message, "--date", at.isoformat(), *options)
        return self.git(folder, "rev-parse", "HEAD").strip()

    def repo(self, name="shop", remote=None):
        folder = self.home / "code" / name
        folder.mkdir(parents=True)
        self.git(folder, "init", "-qb", "main")
        self.commit(folder, "Start", day(-30), (), "--allow-empty")
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder


def tree(folder):
    """Every file's bytes and every folder, outside `.git`."""
    found = (path for path in Path(folder).rglob("*") if ".git" not in path.parts)
    return {str(p.relative_to(folder)): p.read_bytes() if p.is_file() else None for p in found}
