"""`kill -9` at seeded points, and then a run that must reach the state of an undisturbed one."""

import os
import random
import signal
import sqlite3
import sys

import pytest

from ax_tui.history.ingest import loader, reading
from tests.support.states import seen_by_a_user, snapshot
from tests.support.transcripts import Codex, day, suite_run

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
# The calls between which the disk can differ.
WRITES = {
    "execute",
    "executemany",
    "commit",
    "backup",
    "fsync",
    "mkdir",
    "rmdir",
    "link",
    "unlink",
    "flush",
}


def run_until(world, command, fatal_point):
    """In a child, which is killed at that point. Returns the number of points that it passed."""
    tally = world.root / "points"
    if (child := os.fork()) == 0:
        passed = 0

        def count(frame, event, function):
            nonlocal passed
            if event == "c_return" and (function.__name__ in WRITES or function is os.replace):
                sql = frame.f_locals.get("sql", "")
                passed += not str(sql).lstrip().startswith("SELECT")
                if passed == fatal_point:
                    os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.setprofile(count)
            code = world.run(*command).code
            sys.setprofile(None)
            tally.write_text(str(passed))
            os._exit(code)
        finally:
            os._exit(99)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code == (-signal.SIGKILL if fatal_point > 0 else 0)
    return fatal_point if code else int(tally.read_text())


def ingesting(world, repo, sig):
    for number in (4, 5):
        session = suite_run(repo, day(number))
        session.subagent().prompt("Look around").run("ls")
        session.fork().prompt("No, use pnpm, not npm")
    Codex(repo, day(6)).prompt("Go").run("pytest", "zsh: command not found: pytest", 127).tokens(5)
    world.commit(repo, "Mend the cart", day(6))
    return ["ingest"]


def accepting(world, repo, sig):
    (repo / "AGENTS.md").write_text("# Mine\n")
    (repo / "CLAUDE.md").write_text("# Also mine\n")
    return ["improve", "accept", sig, "--form", "guidance", "--yes"]


def undoing(world, repo, sig):
    world.accept(sig, "skill")
    return ["improve", "undo", sig, "--yes"]


def migrating(world, repo, sig):
    """The ledger lacks its last migration, and the graph all of its."""
    world.json("improve", "reject", sig)
    (world.data / "graph.db").unlink()
    connection = sqlite3.connect(world.data / "ledger.db")
    connection.executescript(
        """DROP TABLE tombstone; DROP TABLE restoration; PRAGMA user_version = 7;
           DELETE FROM schema_migration WHERE name LIKE '0008%'"""
    )
    connection.close()
    return ["improve", "list"]


def forgetting(world, repo, sig):
    return ["forget", next(iter(world.sessions())), "--yes"]


def repairing(world, repo, sig):
    world.accept(sig, "skill")
    next(world.home.rglob("*.jsonl")).unlink()
    for name in ("graph.db", "ledger.db"):
        with (world.data / name).open("r+b") as file:
            file.write(b"garbage " * 99)
    return ["doctor", "--repair"]


@pytest.mark.parametrize(
    ("scenario", "kills"),
    [
        (ingesting, 45),
        (accepting, 15),
        (undoing, 15),
        (migrating, 25),
        (forgetting, 10),
        (repairing, 10),
    ],
)
def test_a_killed_command_loses_nothing_and_counts_nothing_twice(
    world, repo, monkeypatch, scenario, kills
):
    monkeypatch.setattr(reading, "CHUNK_BYTES", 700)
    monkeypatch.setattr(loader, "COMMIT_SECONDS", 0)
    command = scenario(world, repo, world.proposed(repo))
    restore = snapshot(world)
    world.run(*command)  # Loads the modules, so that each child starts at once.
    undisturbed = seen_by_a_user(world)
    restore()
    points = run_until(world, command, -1)
    for point in random.Random(scenario.__name__).sample(range(1, points + 1), kills):
        restore()
        run_until(world, command, point)
        world.run(*command)
        assert seen_by_a_user(world) == undisturbed, f"killed at {point} of {points}"
