"""`kill -9` at seeded points, and then a run that must reach the state of an undisturbed one."""

import json
import math
import os
import random
import re
import shutil
import signal
import sys
from contextlib import chdir
from itertools import chain, islice
from typing import NamedTuple

import pytest

from ax_tui.history.ingest import loader, reading
from ax_tui.lessons import chapters
from tests.loop.test_redacting_again import SECRET, SECRET_IN_CLEAR
from tests.store.test_stored_formats import RELEASES, lay_out
from tests.support.reflecting import answer_of, lesson, ref, stale_pages
from tests.support.states import files_that_hold, seen_by_a_user, snapshot, stored_rows
from tests.support.transcripts import Claude, Codex, day, suite_run
from tests.support.workers import share_any_load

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


class Command(NamedTuple):
    words: list[str]
    stdin: str = ""
    has_workers: bool = False

    def run(self, world):
        return world.run(*self.words, stdin=self.stdin)


def kill_itself():
    os.kill(os.getpid(), signal.SIGKILL)


def run_until(world, command, fatal_point=math.inf, kill=kill_itself):
    """In a child, which calls `kill` from that point on, until it succeeds.

    Returns the number of points that it passed, or None if something was killed.
    """
    tally = world.root / "points"
    if (child := os.fork()) == 0:
        passed = 0

        def count(frame, event, function):
            nonlocal passed
            if event == "c_return" and (function.__name__ in WRITES or function is os.replace):
                sql = frame.f_locals.get("sql", "")
                passed += not str(sql).lstrip().startswith("SELECT")
                if passed >= fatal_point and kill():
                    sys.setprofile(None)

        try:
            if command.has_workers:
                share_any_load(pytest.MonkeyPatch())
            sys.setprofile(count)
            code = command.run(world).code
            was_spared = sys.getprofile()
            sys.setprofile(None)
            tally.write_text(json.dumps(passed if was_spared else None))
            os._exit(code)
        finally:
            os._exit(99)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return None if code else json.loads(tally.read_text())


def seeded_points(name, points, kills):
    """No point comes twice until all have come."""
    rounds = [random.Random(name).sample(range(1, points + 1), points)] * kills
    return list(islice(chain(*rounds), kills))


def ingesting(world, repo, sig, server):
    for number in (4, 5):
        session = suite_run(repo, day(number))
        session.subagent().prompt("Look around").run("ls")
        session.fork().prompt("No, use pnpm, not npm")
    Codex(repo, day(6)).prompt("Go").run("pytest", "zsh: command not found: pytest", 127).tokens(5)
    world.commit(repo, "Mend the cart", day(6))
    return Command(["ingest"])


def growing(world, repo, sig, server):
    """A session with finished chapters gets more."""
    session = Claude(repo, day(4))
    for number in range(12):
        session.prompt(f"Step {number}").run("pytest", "zsh: command not found: pytest", 127)
        session.run("uv run pytest", "3 passed")
        if number == 7:
            world.ingest()
    assert stored_rows(world)["graph.chapter"]
    return Command(["ingest"])


def sharing(world, repo, sig, server):
    world.json("config", "ingest.workers", 1)
    return ingesting(world, repo, sig, server)._replace(has_workers=True)


def answer_with_a_report(world, repo):
    """Two new lessons, and a breach of one that is in force."""
    with chdir(repo):
        stated = world.json("lessons", "add", "Write commit messages in the imperative")["sig"]
    world.accept(stated, "guidance")
    (in_force,) = [
        each
        for each in world.json("lessons", "list", "--all")["lessons"]
        if "imperative" in each["text"]
    ]
    broke = Claude(repo, day(11)).prompt("Commit it").run("git commit -m 'Mended'")
    broke.prompt("No, write commit messages in the imperative")
    asked = [
        Claude(repo, day(n)).prompt("Cut a release please").run("npm version patch") for n in (6, 7)
    ]
    release = {
        "form": "skill",
        "title": "Cut a release",
        "text": "Bumps the version for a release.",
    }
    release |= {
        "name": "cut-release",
        "when": "Use to cut a release.",
        "steps": ["Run `npm version patch`.", "Show the result."],
    }
    lessons = [lesson(stale_pages(repo, 3, 3)), lesson(asked, 1, **release)]
    world.set_day(12)
    world.ingest()
    return json.dumps(
        {"lessons": lessons, "in_force": [{"lesson": in_force["id"], "broken": [ref(broke, 3)]}]}
    )


def reflecting(world, repo, sig, server):
    server.reply = answer_with_a_report(world, repo)
    world.json("config", "models.reflect", f"{server.url}#tiny")
    return Command(["reflect", "--yes", "--repo", repo, "--json"])


def submitting(world, repo, sig, server):
    return Command(
        ["reflect", "submit", "--repo", repo, "--json"], answer_with_a_report(world, repo)
    )


def upgrading(world, repo, sig, server):
    """The first release's data, with a secret that it stored in clear, and no transcript to read again."""
    shutil.rmtree(world.home / ".claude/projects")
    shutil.rmtree(world.data)
    lay_out(world, RELEASES[0], *SECRET_IN_CLEAR)
    return Command(["ingest"])


def accepting(world, repo, sig, server):
    (repo / "AGENTS.md").write_text("# Mine\n")
    (repo / "CLAUDE.md").write_text("# Also mine\n")
    return Command(["improve", "accept", sig, "--form", "guidance", "--yes"])


def undoing(world, repo, sig, server):
    world.accept(sig, "skill")
    return Command(["improve", "undo", sig, "--yes"])


def migrating(world, repo, sig, server):
    """The ledger is the first release's, and the graph lacks all of its migrations."""
    shutil.rmtree(world.data)
    lay_out(world, RELEASES[0])
    (world.data / "graph.db").unlink()
    return Command(["improve", "list"])


def forgetting(world, repo, sig, server):
    return Command(["forget", next(iter(world.sessions())), "--yes"])


def repairing(world, repo, sig, server):
    world.accept(sig, "skill")
    next(world.home.rglob("*.jsonl")).unlink()
    for name in ("graph.db", "ledger.db"):
        with (world.data / name).open("r+b") as file:
            file.write(b"garbage " * 99)
    return Command(["doctor", "--repair"])


def outcome(world):
    return seen_by_a_user(world) | {"secrets": files_that_hold(world, SECRET)}


@pytest.fixture
def prepare(world, repo, server, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", 700)
    monkeypatch.setattr(loader, "COMMIT_SECONDS", 0)
    monkeypatch.setattr(chapters, "TURNS", 10)
    monkeypatch.setattr(chapters, "MARGIN", 4)
    return lambda scenario: scenario(world, repo, world.proposed(repo), server)


@pytest.fixture
def kills(request, few, many):
    return many if request.config.getoption("--all-kills") else few


def kill_at(world, command, point, restore, kill=kill_itself):
    """How the work is shared varies from run to run, so one may end before a late point."""
    while True:
        restore()
        if (passed := run_until(world, command, point, kill)) is None:
            return
        assert command.has_workers and point > 1
        point = min(passed, point * 9 // 10)


@pytest.mark.parametrize(
    ("scenario", "few", "many"),
    [
        (ingesting, 20, 160),
        (growing, 6, 60),
        (sharing, 8, 120),
        (reflecting, 8, 100),
        (submitting, 8, 70),
        (upgrading, 10, 180),
        (migrating, 5, 60),
        (accepting, 10, 50),
        (undoing, 10, 40),
        (forgetting, 7, 50),
        (repairing, 4, 50),
    ],
)
def test_a_killed_command_loses_nothing_and_counts_nothing_twice(
    world, workers, prepare, kills, scenario
):
    command = prepare(scenario)
    restore = snapshot(world)
    first = command.run(world)  # Loads the modules, so that each child starts at once.
    assert first.code == 0 and not re.search(r'"refused": \[\s*\{', first.out), first
    undisturbed = outcome(world)
    assert undisturbed["secrets"] == []
    restore()
    points = run_until(world, command)
    for point in seeded_points(scenario.__name__, points, kills):
        kill_at(world, command, point, restore)
        assert workers.have_all_ended(), f"killed at {point} of {points}"
        command.run(world)
        assert outcome(world) == undisturbed, f"killed at {point} of {points}"


@pytest.mark.parametrize(("few", "many"), [(4, 60)])
def test_a_command_whose_worker_is_killed_stores_the_same_rows(world, workers, prepare, kills):
    command = prepare(sharing)
    restore = snapshot(world, world.data)
    points = run_until(world, command)
    undisturbed = stored_rows(world)
    for point in seeded_points("worker", points, kills):
        kill_at(world, command, point, restore, workers.kill_one)
        assert stored_rows(world) == undisturbed, f"killed at {point} of {points}"


def test_an_error_that_a_writer_leaves_out_gets_its_lesson_back_after_a_kill(world, repo):
    world.proposed(repo)
    cited = [
        Claude(repo, day(number))
        .prompt(f"Ticket {number}")
        .run("pytest tests/test_cart.py", "ModuleNotFoundError: No module named 'httpx'", 1)
        .run("uv run pytest tests/test_cart.py", "3 passed")
        for number in (4, 5, 6)
    ]
    (joined,) = world.proposals()
    title = "The httpx module is only found in the project's environment"
    answer = answer_of(lesson(cited, title=title, text=f"{title}, so test there."))

    def kill_once_it_is_stored():
        if stored_rows(world)["ledger.statement"]:
            kill_itself()

    command = Command(["reflect", "submit", "--repo", repo], answer)
    assert run_until(world, command, 1, kill_once_it_is_stored) is None
    assert {each["title"] for each in world.proposals()} == {title, joined["title"]}
