import os
import queue
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from unittest import mock

import pytest

from ax_tui.clients.opencode import database
from ax_tui.loop.workers import watching
from tests.support.opencode import SECRET, Files, First, Second, data_folder, execute
from tests.support.transcripts import day, suite_run
from tests.support.world import tree

WRITER = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
for line in sys.stdin:
    print(database.execute(line).fetchall(), flush=True)
"""


@contextmanager
def writer(path):
    """Another process that keeps the database open, and fails if it ever has to wait."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER, path], **pipes) as process:

        def send(sql):
            print(sql, file=process.stdin, flush=True)
            answer = process.stdout.readline()
            assert answer, sql
            return answer.strip()

        send.process = process
        yield send


def settled(session):
    os.utime(session.path, (session.at / 1000,) * 2)
    return session


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT value FROM credential",
        "SELECT count(*) FROM credential",
        "SELECT id FROM session WHERE id IN (SELECT value FROM credential)",
        "DELETE FROM session",
        "ATTACH ':memory:' AS other",
        "PRAGMA wal_checkpoint",
    ],
)
def test_only_the_session_tables_can_be_queried(repo, sql):
    session = First(repo).prompt("One")
    with pytest.raises(OSError, match=r"prohibited|not authorized"):
        database.read(str(session.path), lambda connection: connection.execute(sql).fetchall())


def test_a_view_does_not_lead_to_the_credentials(world, repo):
    session = First(repo).prompt("One")
    assert session.id in world.sessions()
    execute(session.path, "DROP TABLE part")
    execute(session.path, "CREATE VIEW part AS SELECT value AS data FROM credential")
    with pytest.raises(OSError, match="prohibited"):
        database.read(
            str(session.path), lambda each: each.execute("SELECT data FROM part").fetchall()
        )
    world.ingest()
    assert not any(SECRET.encode() in (data or b"") for data in tree(world.data).values())


@pytest.mark.parametrize("state", ["closed", "open", "killed"])
def test_reading_sees_the_log_and_changes_no_file(world, repo, state):
    session = Second(repo).prompt("One")
    with writer(session.path) as send:
        send("UPDATE session_v2 SET title = 'In the log'")
        if state != "open":
            send.process.kill() if state == "killed" else send.process.stdin.close()
            send.process.wait()
        before = tree(data_folder())
        assert ("opencode.db-wal" in before) == (state != "closed")
        assert world.sessions()[session.id]["title"] == "In the log"
        assert tree(data_folder()) == before


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_a_writer_never_waits_for_a_query_nor_a_query_for_it(repo, mode):
    session = First(repo).prompt("One").prompt("Two")
    with writer(session.path) as send:
        send(f"PRAGMA journal_mode = {mode}")
        send("UPDATE session SET title = 'Before'")
        writes = ["UPDATE session SET title = 'After', time_updated = 1"]

        def query(connection):
            with closing(connection.execute("SELECT title FROM session, message")) as unfinished:
                (title,) = unfinished.fetchone()
                if writes:
                    send(writes.pop())
                return title

        assert database.read(str(session.path), query) in ("Before", "After")
        assert database.session_of(str(session.path), session.id)[0].title == "After"


def test_what_is_not_committed_is_not_read(world, repo):
    session = Second(repo).prompt("One")
    with writer(session.path) as send:
        for sql in (
            "UPDATE session_v2 SET title = 'A'",
            "BEGIN",
            "UPDATE session_v2 SET title = 'B'",
        ):
            send(sql)
        assert world.sessions()[session.id]["title"] == "A"


def test_an_unchanged_database_is_not_opened_and_only_a_changed_session_is_read(world, repo):
    First(repo).prompt("One")
    session = settled(First(repo, day(1)).prompt("Two"))
    assert world.ingest()["files"] == 2
    with mock.patch.object(database, "read", side_effect=AssertionError):
        assert world.ingest()["files"] == 0
    session.say("Done.")
    assert world.ingest()["files"] == 1


def test_exclusions_and_forgetting_hold_for_single_sessions(world, repo):
    private = world.repo("private")
    hidden, kept = First(private).prompt("Hidden words"), First(repo, day(1)).prompt("Kept")
    forgotten = settled(First(repo, day(2)).prompt("Forgotten words"))
    assert world.run("config", "ingest.exclude", str(private)).code == 0
    assert set(world.sessions()) == {kept.id, forgotten.id}
    assert world.run("forget", forgotten.id, "--yes").code == 0
    settled(forgotten.say("More").copied_to(Second))
    assert set(world.sessions()) == {kept.id}
    assert not any(b"n words" in (data or b"") for data in tree(world.data).values())
    assert world.run("config", "ingest.exclude", "/elsewhere").code == 0
    assert set(world.sessions()) == {kept.id, hidden.id}


def test_doctor_finds_the_graph_sound_and_a_repair_keeps_the_sessions(world, repo):
    session, private = settled(First(repo).prompt("One").say("Done.")), world.repo("private")
    suite_run(private)
    assert world.run("config", "ingest.exclude", str(private)).code == 0
    before = world.sessions()
    assert set(before) == {session.id}
    assert "malformed" not in world.run("doctor").out
    execute(world.data / "graph.db", "UPDATE reader_state SET state = '{'")
    assert "malformed" in world.run("doctor").out
    assert "Salvaged" in world.run("doctor", "--repair").out
    assert world.sessions() == before


def test_every_channel_and_the_variables_are_honoured(world, repo, monkeypatch):
    folder = world.root / "data ?#%/opencode"
    monkeypatch.setenv("XDG_DATA_HOME", str(folder.parent))
    monkeypatch.setenv("OPENCODE_DB", str(world.root / "chosen.sqlite"))
    made = [
        First(repo, path=folder / "opencode.db"),
        Second(repo, day(1), path=folder / "opencode-local.db"),
        Second(repo, day(2), path=world.root / "chosen.sqlite"),
        Files(repo, day(3), path=folder / "storage"),
    ]
    for session in made:
        session.prompt("One").say("Done.")
    made[0].copied_to(Second, folder / "opencode-local.db")
    inputs = {own: each["tokens"]["input"] for own, each in world.sessions().items()}
    assert inputs == {session.id: 100 for session in made}


@pytest.mark.parametrize("cause", ["damaged", "layout is not one that ax knows"])
def test_a_store_that_cannot_be_read_is_reported_and_stops_nothing(world, repo, cause):
    good, other, bad = First(repo).prompt("One"), suite_run(repo), data_folder() / "opencode-x.db"
    if cause == "damaged":
        bad.write_bytes(b"no database" * 500)
    else:
        with closing(sqlite3.connect(bad)) as made:
            made.execute("CREATE TABLE thread (id)")
    os.utime(bad, (1, 1))
    for _ in range(2):
        result = world.run("ingest")
        assert "opencode-x.db" in result.err and cause in " ".join(result.err.split())
    listed = world.json("sessions", "list")["sessions"]
    assert {each["id"] for each in listed} == {good.id, other.id}
    assert cause in world.run("doctor", "--json").out


def test_the_watcher_notices_a_live_session(world, repo, monkeypatch):
    monkeypatch.setattr(watching, "RESCAN_SECONDS", 10**6)
    stop, wakes = threading.Event(), queue.Queue()
    thread = threading.Thread(target=lambda: [wakes.put(1) for _ in watching._changes(stop)])
    thread.start()
    try:
        wakes.get(timeout=60), wakes.get(timeout=60)
        Second(repo).prompt("One")
        assert wakes.get(timeout=60)
    finally:
        stop.set()
        thread.join()
