"""A load that is shared with worker processes stores what one process alone would."""

import json
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from copy import deepcopy
from itertools import count
from pathlib import Path

import pytest

from ax_tui.clients.claude.reader import ClaudeReader
from ax_tui.clients.transcripts.files import find_transcripts
from ax_tui.fixes.proposals import check_matches
from ax_tui.history.ingest import loader, reading, spool
from ax_tui.history.ingest.exclusions import Exclusions
from ax_tui.lessons import chapters
from ax_tui.loop import analysing
from ax_tui.loop.catch_up import catch_up
from ax_tui.store.database import graph, open_store
from tests.support import opencode
from tests.support.states import files_that_hold, seen_by_a_user, snapshot, stored_rows
from tests.support.transcripts import Claude, Codex, day, imported, suite_run
from tests.support.workers import share_any_load

pytestmark = pytest.mark.usefixtures("workers")
NOT_FOUND = "pytest tests/test_cart.py", "zsh: command not found: pytest", 127
KEPT_OUT = "Zanzibar"


def load(world, size):
    """What `ax ingest` reported, and every row that is stored after it."""
    world.json("config", "set", "ingest.workers", size)
    return {"report": world.ingest(), **stored_rows(world)}


def pad(session, size):
    """Rows that take room, and next to no time."""
    row = json.dumps({"type": "progress", "data": "x" * (1 << 18)}) + "\n"
    with session.path.open("a") as file:
        file.write(row * (size // len(row) + 1))
    return session


def long_session(repo):
    """Each chunk ends between a call and its result."""
    session = Claude(repo, day(9)).prompt("Mend the cart")
    for number in range(reading.CHUNKS_AHEAD + 1):
        call = {"type": "tool_use", "id": f"toolu_{number}", "name": "Bash"}
        pad(session.reply(call | {"input": {"command": f"make {number}"}}), reading.CHUNK_BYTES)
        session.prompt([{"type": "tool_result", "tool_use_id": call["id"], "is_error": True}])
    return session.say("It is mended.")


def many_turns(repo):
    session = Claude(repo, day(8))
    for number in range(chapters.TURNS + chapters.MARGIN):
        session.run(*NOT_FOUND) if number % 400 == 1 else session.say(f"Step {number}")
    return session


def varied_history(world, repo, first_day):
    """Returns the sessions that can go on."""
    private = world.home / "private"
    sessions = [suite_run(repo, day(first_day + number / 8)) for number in range(3)]
    sessions[0].subagent().prompt("Look around").run(*NOT_FOUND)
    sessions[1].fork().prompt("No, use pnpm, not npm")
    imported(sessions[2], day(first_day + 1)).prompt("Go on").run("ls")
    thread = Codex(repo, day(first_day + 1.2)).prompt("Go").run(*NOT_FOUND).tokens(5)
    later = thread.next_part(day(first_day + 1.4)).prompt("Again").run("uv run pytest").tokens(9)
    in_a_database = opencode.Second(repo, day(first_day + 1.6)).prompt("Test it").run(*NOT_FOUND)
    Claude(private, day(first_day + 1.8)).prompt(f"Plan {KEPT_OUT}")
    untidy = Claude(repo, day(first_day + 2)).prompt("Tidy up").run(f"cat {private}/{KEPT_OUT}")
    with untidy.path.open("a") as file:
        file.write('// note\n{"type":"user","message":7}\n')
    broken = untidy.path.with_name(f"broken{first_day}.jsonl.zst")
    broken.write_bytes(b"not zstd at all")
    world.commit(repo, "Mend the cart", day(first_day + 2))
    return [*sessions, later, in_a_database, untidy]


@pytest.fixture
def done_here(monkeypatch):
    """How much of each shared stage this process did."""
    calls = Counter()

    def spy(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: calls.update([name]) or real(*args))

    spy(ClaudeReader, "feed")
    spy(analysing, "analyse")
    spy(check_matches, "_matches")
    return calls


@pytest.mark.parametrize("in_halves", [False, True], ids=["at once", "in halves"])
def test_every_row_is_the_same_with_any_number_of_workers(
    world, repo, workers, done_here, monkeypatch, in_halves
):
    world.json("config", "ingest.exclude", "~/private")
    forgotten = Claude(repo).prompt(f"Visit {KEPT_OUT}").say("Done.")
    world.ingest()
    world.json("forget", forgotten.id, "--yes")
    forgotten.prompt(f"Leave {KEPT_OUT}").fork().prompt(f"Stay in {KEPT_OUT}")
    sessions = [*varied_history(world, repo, 1), many_turns(repo), long := long_session(repo)]
    wanderer = Claude(repo, day(8.5)).prompt("Look next door")
    wanderer.prompt(f"Plan {KEPT_OUT}", cwd=str(world.home / "private"))
    wanderer.write({"type": "custom-title", "customTitle": KEPT_OUT, "sessionId": wanderer.id})
    share_any_load(monkeypatch)

    def loaded_every_way():
        restore = snapshot(world, world.data)
        done_here.clear()
        alone, all_the_work = load(world, 0), done_here.copy()
        for size in (1, 3):
            restore()
            done_here.clear()
            workers.started.clear()
            assert load(world, size) == alone
            assert (len(workers.started), workers.running, workers.failures) == (size, [], 0)
            assert set(all_the_work - done_here) == {"feed", "analyse", "_matches"}
        assert alone["graph.chapter"] and alone["ledger.tombstone"]
        return alone["report"]

    report = loaded_every_way()
    assert (report["skipped_lines"], len(report["unreadable"])) == (2, 1)
    if in_halves:
        for each in sessions:
            each.prompt("Once more").run(*NOT_FOUND).run("uv run pytest tests/test_cart.py")
        varied_history(world, repo, 5)
        loaded_every_way()
    listed = world.sessions()
    assert {each["client"] for each in listed.values()} == {"claude", "codex", "opencode"}
    assert listed[long.id]["failed_calls"] == reading.CHUNKS_AHEAD + 1 + in_halves
    assert world.proposals() and not files_that_hold(world, KEPT_OUT)


def test_a_chunk_that_waits_to_be_saved_is_not_changed_by_reading_on(repo, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", 1)
    suite_run(repo)
    open_store()
    (transcript,) = find_transcripts(spool.profiles(), print)
    request = reading.Request(transcript, reading.Bookmark(), False, False)
    batches = (vars(chunk.batch) for chunk in reading.chunks_of(request, Exclusions([])))
    held = [(batch, deepcopy(batch)) for batch in batches]
    assert len(held) > 5 and all(batch == as_read for batch, as_read in held)


def test_a_small_load_starts_no_worker_and_a_large_one_does(world, repo, workers):
    session = suite_run(repo)
    varied_history(world, repo, 1)
    load(world, 2)
    assert workers.started == []
    pad(session, loader.BYTES_WORTH_WORKERS)
    world.ingest()
    assert len(workers.started) == 2
    session.prompt("One more line in a large file")
    world.ingest()
    assert len(workers.started) == 2


@pytest.fixture
def shared(world, repo, monkeypatch):
    """A history that is yet to be read, and is worth workers."""
    for number in range(6):
        suite_run(repo, day(number))
    world.json("config", "ingest.workers", 1)
    share_any_load(monkeypatch)


@pytest.mark.parametrize(
    ("setting", "cores", "is_background", "started"),
    [("auto", 3, False, 2), ("auto", 3, True, 1), ("auto", 2, True, 0), (2, 1, True, 2)],
)
def test_auto_leaves_a_core_free_in_the_background(
    world, shared, workers, monkeypatch, setting, cores, is_background, started
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(cores), raising=False)
    world.json("config", "ingest.workers", setting)
    open_store()
    catch_up(is_background=is_background)
    assert len(workers.started) == started


def test_reading_stays_a_few_files_ahead_of_saving(world, shared, repo, monkeypatch):
    for number in range(60):
        Claude(repo, day(7)).prompt(f"Ticket {number}")
    begun, ahead, intake = [], [], loader.Intake
    monkeypatch.setattr(loader, "Intake", lambda *args: begun.append(1) or intake(*args))
    monkeypatch.setattr(loader, "COMMIT_SECONDS", 0)
    open_store()
    catch_up(lambda progress: ahead.append(len(begun) - progress.files))
    assert len(begun) == 66 and 1 < max(ahead) < 20


def test_a_worker_that_is_killed_or_cannot_start_changes_no_row(
    world, shared, workers, monkeypatch
):
    restore, messages = snapshot(world, world.data), count()
    workers.on_message = lambda: next(messages)
    undisturbed, total = load(world, 1), next(messages)
    for moment in (0, total // 4, total // 2):
        restore()
        messages, kills = count(), []
        workers.on_message = lambda: next(messages) == moment and kills.append(workers.kill_one())  # noqa: B023
        assert (load(world, 1), kills) == (undisturbed, [True])
    restore()
    monkeypatch.setattr(sys, "executable", str(world.root / "removed"))
    assert load(world, 1) == undisturbed


def test_a_run_that_is_stopped_ends_its_workers(world, shared, workers):
    def stop(progress):
        assert workers.running
        raise InterruptedError

    open_store()
    with pytest.raises(InterruptedError):
        catch_up(stop)
    assert workers.running == [] and len(world.sessions()) == 6


# It signals as soon as a worker has returned work. The workers share its stdout, which ends with the last of them.
_SIGNALLED = """
import os, signal, subprocess, sys
from multiprocessing.connection import Connection
from types import SimpleNamespace
from ax_tui.ui.cli import main
from tests.support.workers import share_any_load

share_any_load(SimpleNamespace(setattr=setattr))
signal.signal(signal.SIGINT, signal.default_int_handler)
start, receive, held = subprocess.Popen.__init__, Connection.recv, os.dup(1)
subprocess.Popen.__init__ = lambda *args, **options: start(*args, **options, pass_fds=[held])

def receiving(connection):
    if result := receive(connection):
        {}
    return result

Connection.recv = receiving
main()
"""


@pytest.mark.parametrize(
    ("blow", "code"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL),
        ("os.killpg(os.getpid(), signal.SIGINT)", 1),
    ],
    ids=["kill -9", "Ctrl+C"],
)
def test_a_signal_leaves_no_process_and_the_next_run_finishes(world, shared, blow, code):
    world.json("config", "ingest.workers", 2)
    restore = snapshot(world, world.data)
    done = subprocess.run(
        [sys.executable, "-c", _SIGNALLED.format(blow), "ingest"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        start_new_session=True,
        timeout=120,
    )
    assert done.returncode == code, done.stderr
    assert not re.search("Traceback|KeyboardInterrupt|unexpected", done.stdout + done.stderr)
    world.json("config", "ingest.workers", 0)
    resumed = seen_by_a_user(world)
    restore()
    world.json("config", "ingest.workers", 0)
    assert resumed == seen_by_a_user(world) and len(resumed["sessions"]) == 6


def test_a_repository_s_own_modules_are_not_run(world, shared, here, workers):
    for name in ("pickle", "queue", "sqlite3", "msgspec"):
        (here / f"{name}.py").write_text("open('was run', 'w')\n")
    world.ingest()
    assert workers.results > 1 and not workers.failures and not (here / "was run").exists()


def in_its_own_folder(session):
    """Where Claude Code keeps it. The path comes too late in the file to be seen."""
    folder = re.sub(r"\W|_", "-", session.cwd)
    session.path = session.path.parent.with_name(folder) / session.path.name
    return session.write({"type": "summary", "summary": "x" * 9_000})


@pytest.mark.parametrize("start", ["shop", "shop/src", "aisle"])
@pytest.mark.parametrize(
    "client", [lambda *args: in_its_own_folder(Claude(*args)), Codex], ids=["claude", "codex"]
)
def test_somebody_who_is_watching_gets_the_current_repository_first(
    world, repo, monkeypatch, client, start
):
    (repo / "src").mkdir()
    world.git(repo, "worktree", "add", repo.with_name("aisle"))
    near = [repo.parent / start, repo / "src", repo]
    far = [world.repo("shopping"), world.repo("blog")]
    made = [client(cwd, day(9 - n)).prompt("Go") for n, cwd in enumerate([*far, *near])]
    ids = [each.id for each in made]
    monkeypatch.chdir(near[0])
    share_any_load(monkeypatch)
    world.json("config", "ingest.workers", 0)
    open_store()
    catch_up(analyse_early=True)
    assert graph.column("SELECT id FROM session ORDER BY number") == ids[2:] + ids[:2]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_outside_a_repository_the_newest_comes_first(world, repo, monkeypatch, is_deleted):
    ids = [Codex(repo, day(9 - number)).prompt("Go").id for number in range(3)]
    (folder := world.home / "notes").mkdir()
    monkeypatch.chdir(folder)
    share_any_load(monkeypatch)
    world.json("config", "ingest.workers", 0)
    if is_deleted:
        folder.rmdir()
    open_store()
    catch_up(analyse_early=True)
    assert graph.column("SELECT id FROM session ORDER BY number") == ids


def test_the_setting_takes_auto_and_numbers(world):
    assert world.run("config", "ingest.workers").out.strip() == "auto"
    for value in ("0", "16", "auto"):
        assert world.run("config", "set", "ingest.workers", value).code == 0
        assert world.run("config", "ingest.workers").out.strip() == value


@pytest.mark.parametrize("value", ["17", "-1", "1.5", "true", "many", "", "[2]"])
def test_the_setting_refuses_the_rest_and_says_what_it_takes(world, value):
    world.json("config", "set", "ingest.workers", 3)
    refusal = world.run("config", "set", "ingest.workers", value)
    assert refusal.code == 2 and "auto, or a number from 0 to 16" in refusal.err, refusal.err
    assert world.run("config", "ingest.workers").out.strip() == "3"
