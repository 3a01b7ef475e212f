import contextlib
import os
import random
import sqlite3
from unittest import mock

import pytest

from ax_tui.store.salvage import pages
from tests.support.experiments import accepted
from tests.support.screens import running, until
from tests.support.states import seen_by_a_user
from tests.support.transcripts import Claude, day, suite_run
from tests.support.world import tree

PAGE = pages.PAGE_BYTES


def overwrite(path, start, size):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(random.Random(start).randbytes(size))


def repair(world):
    assert "ax doctor --repair" in " ".join(world.run("doctor").out.split())
    return world.json("doctor", "--repair")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: overwrite(path, 0, PAGE),
        lambda path: overwrite(path, 3 * PAGE, 9 * PAGE),
        lambda path: path.write_bytes(path.read_bytes()[: 5 * PAGE + 7]),
    ],
    ids=["header", "pages", "cut short"],
)
@pytest.mark.parametrize(
    "names", [["graph.db"], ["ledger.db"], ["graph.db", "ledger.db"]], ids=" ".join
)
def test_a_repair_reaches_the_state_from_before(world, repo, names, damage):
    accepted(world, repo, before=4)
    world.json("retro", "--session", next(iter(world.sessions())), stdin='{"tried": ["This"]}')
    before = seen_by_a_user(world)
    for name in names:
        damage(world.data / name)
    damaged = {(world.data / name).read_bytes() for name in names}
    repair(world)
    assert seen_by_a_user(world) == before
    assert damaged <= set(tree(world.data / "damaged").values())
    assert world.json("doctor", "--repair")["repaired"] == []


def test_the_latest_decision_is_in_the_backup(world, repo):
    sig = world.proposed(repo)
    world.json("improve", "reject", sig)
    (world.data / "ledger.db").write_bytes(b"garbage " * 999)
    assert world.run("ingest").code == 1
    assert "with 1 decision" in " ".join(repair(world)["repaired"])
    assert [each["sig"] for each in world.proposals("rejected")] == [sig]
    (world.data / "ledger.db").write_bytes(b"")
    assert [each["sig"] for each in world.proposals("rejected")] == [sig]


def test_with_no_sound_backup_the_loss_is_reported(world, repo):
    world.json("improve", "reject", world.proposed(repo))
    for name in ("ledger.db", "backups/ledger.db"):
        overwrite(world.data / name, 0, PAGE)
    assert repair(world)["lost"][0].startswith("All decisions")
    assert len(world.proposals()) == 1


def test_sessions_with_no_transcript_are_salvaged_and_gaps_are_named(world):
    sessions = [Claude("/srv/shop", day(n)).prompt(f"Ticket {n} " + "é" * 6000) for n in range(6)]
    for number, session in enumerate(sessions):
        for turn in range(60):
            session.run(f"make step-{number}-{turn} " + "-" * 200)
    before, turns = world.sessions(), [world.turns(each) for each in sessions]
    for session in sessions[1:]:
        session.path.unlink()
    graph = world.data / "graph.db"
    data = graph.read_bytes()
    for number in (0, 1):
        overwrite(graph, data.index(b"make step-%d-30 " % number) // PAGE * PAGE, PAGE)
    overwrite(graph, 0, 3 * PAGE)
    (lost,) = repair(world)["lost"]
    assert lost.endswith(f"1 session with no transcript left to read: {sessions[1].id}.")
    assert set(world.sessions()) == set(before)
    after = [world.turns(each) for each in sessions]
    assert [old == new for old, new in zip(turns, after, strict=True)] == [True, False, *[True] * 4]
    assert 40 < len(after[1]) < 61
    assert world.json("recall", "step-5-59", "--all")["hits"]


def test_a_newer_database_stops_a_repair_before_anything_changes(world, repo):
    suite_run(repo)
    world.ingest()
    overwrite(world.data / "ledger.db", 0, PAGE)
    connection = sqlite3.connect(world.data / "graph.db")
    connection.execute("PRAGMA user_version = 999")
    connection.close()
    before = tree(world.data)
    result = world.run("doctor", "--repair")
    assert (result.code, "newer ax" in result.err, tree(world.data)) == (1, True, before)


def test_pages_give_the_rows_that_sqlite_does(tmp_path):
    chance, path = random.Random(1), tmp_path / "rows.db"
    numbers = [sign * 2**bits for bits in range(63) for sign in (1, -1)]
    sizes = [*range(4040, 4080), *(chance.randrange(30_000) for _ in range(86))]
    rows = {
        key: [key, 0, key / 3 + 0.25, None, "é" * 9, chance.randbytes(size)]
        for key, size in zip(numbers, sizes, strict=True)
    }
    with sqlite3.connect(path) as connection:
        connection.execute("CREATE TABLE t (a, b, c, d, e, f)")
        sql = "INSERT INTO t (rowid, a, b, c, d, e, f) VALUES (?, ?, ?, ?, ?, ?, ?)"
        connection.executemany(sql, [(key, *row) for key, row in rows.items()])
    connection.close()
    with path.open("rb") as file:
        assert dict(pages.readable_rows(file)) == rows


def spoil_table(world, name, table):
    connection = sqlite3.connect(world.data / name)
    (page,) = connection.execute(
        "SELECT rootpage FROM sqlite_master WHERE name = ?", [table]
    ).fetchone()
    connection.close()
    overwrite(world.data / name, (page - 1) * PAGE, PAGE)


@pytest.mark.parametrize("table", ["model_call", "decision_sig"])
def test_decisions_made_on_a_damaged_ledger_are_kept(world, repo, table):
    sig = world.proposed(repo)
    backup = (world.data / "backups/ledger.db").read_bytes()
    spoil_table(world, "ledger.db", "model_call")
    assert "ax doctor --repair" in world.run("improve", "accept", sig, "--yes").err
    assert (world.data / "backups/ledger.db").read_bytes() == backup
    spoil_table(world, "ledger.db", table)
    assert repair(world)["lost"] == []
    world.json("improve", "undo", sig, "--yes")
    assert tree(repo) == {}


def test_sessions_that_are_gone_for_good_are_counted(world, repo):
    world.proposed(repo)
    next(world.home.rglob("*.jsonl")).unlink()
    spoil_table(world, "graph.db", "session")
    assert [each[:22] for each in repair(world)["lost"]] == [
        "At least 1 session wit",
        "1 session that lessons",
    ]


async def test_an_open_app_follows_a_repair(world, repo):
    sig = world.proposed(repo)
    for name, table in (("graph.db", "phrase_word"), ("ledger.db", "trust")):
        spoil_table(world, name, table)
    async with running(first_key="3") as pilot:
        with world.spawn("doctor", "--repair") as process:
            assert b"Set the damaged ledger aside" in process.communicate()[0]
        suite_run(repo, day(4))
        await until(pilot, "Sessions 4")
        await pilot.press("s")
        await until(pilot, "Skipped")
    assert len(world.sessions()) == 4
    assert [each["sig"] for each in world.proposals("skipped")] == [sig]


def change(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(sql)


@pytest.mark.parametrize(
    ("name", "sql"),
    [
        ("ledger.db", "UPDATE lesson SET draft = replace(draft, 'Run', CAST(x'd2756e' AS TEXT))"),
        ("ledger.db", "UPDATE lesson SET draft = replace(draft, '\"title\":', '\"title\";')"),
        ("ledger.db", "UPDATE experiment SET draft = replace(draft, 'title', 'titme')"),
        ("ledger.db", "DROP TABLE decision"),
        ("graph.db", "UPDATE session SET cwd = CAST(x'ff' AS TEXT) WHERE number = 1"),
        ("graph.db", "UPDATE derived_retro SET retro = '{'"),
        ("graph.db", "DROP TABLE friction"),
    ],
)
def test_damage_that_sqlite_passes_is_named_and_repaired(world, repo, name, sql):
    accepted(world, repo, before=4)
    before = seen_by_a_user(world)
    change(world.data / name, sql)
    with pytest.raises(AssertionError, match="ax doctor --repair"):
        seen_by_a_user(world)
    repair(world)
    assert seen_by_a_user(world) == before


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE decision SET sig = sig || 'x'",
        "UPDATE proposal SET lesson = 'x'",
        "UPDATE proposal SET purpose = 'vix'",
        "UPDATE journal SET splices = replace(splices, 'offset', 'offsat')",
        "UPDATE experiment SET lesson = 'x'",
        "UPDATE experiment SET draft = replace(draft, '\"command\"', '\"colmand\"')",
    ],
)
def test_a_value_that_reads_but_makes_no_sense_comes_from_the_backup(world, repo, sql):
    accepted(world, repo, before=4)
    before = seen_by_a_user(world)
    change(world.data / "ledger.db", sql)
    repair(world)
    assert seen_by_a_user(world) == before


@pytest.mark.parametrize("name", ["ledger.db", "graph.db"])
def test_a_bad_byte_in_the_schema_is_repaired(world, repo, name):
    accepted(world, repo, before=4)
    before, file = seen_by_a_user(world), world.data / name
    file.write_bytes(file.read_bytes().replace(b"CREATE TABLE ev", b"CREATE TABL\xc5 ev"))
    repair(world)
    assert seen_by_a_user(world) == before


def test_a_row_that_disagrees_with_its_index_comes_from_the_backup(world, repo):
    sig = world.proposed(repo)
    world.json("improve", "skip", sig)
    file, session = world.data / "ledger.db", next(iter(world.sessions()))
    before = world.json("improve", "show", sig)["evidence"]
    data = bytearray(file.read_bytes())
    # The end of the lesson's id, in a quote's row.
    data[data.rindex(session.encode() * 2) - 1] ^= 1
    file.write_bytes(data)
    repair(world)
    assert world.json("improve", "show", sig)["evidence"] == before


def test_a_repair_takes_an_altered_entry_from_the_backup(world, repo):
    session = suite_run(repo)
    world.ingest()
    world.json("retro", "--session", session.id, stdin='{"tried": ["This"]}')
    change(world.data / "ledger.db", "UPDATE entry SET body = replace(body, 'This', 'That')")
    spoil_table(world, "ledger.db", "model_call")
    repair(world)
    assert world.run("diary", "verify").code == 0


async def test_the_app_explains_a_row_that_it_cannot_read(world, repo):
    world.proposed(repo)
    change(world.data / "graph.db", "UPDATE derived_retro SET retro = '{'")
    async with running(first_key="2") as pilot:
        await until(pilot, "Cannot be read")
        await pilot.press("exclamation_mark")
        await until(pilot, "--repair")


def test_a_bad_value_never_reaches_the_backup(world, repo):
    sig = world.proposed(repo)
    backup = (world.data / "backups/ledger.db").read_bytes()
    change(world.data / "ledger.db", "UPDATE evidence SET quote = CAST(x'ff' AS TEXT) WHERE id = 1")
    assert "not backed up" in world.run("improve", "reject", sig).err
    assert (world.data / "backups/ledger.db").read_bytes() == backup
    repair(world)
    assert len(world.json("improve", "show", sig)["evidence"]) == 3
    assert [each["sig"] for each in world.proposals("rejected")] == [sig]


def test_sessions_of_a_profile_that_is_not_in_use_are_kept(world, repo):
    world.proposed(repo)
    (world.home / ".claude").rename(world.home / "work-profile")
    with mock.patch.dict(os.environ, CLAUDE_CONFIG_DIR=str(world.home / "work-profile")):
        before = world.sessions()
    spoil_table(world, "graph.db", "phrase_word")
    assert repair(world)["lost"] == []
    assert world.sessions() == before


def test_a_ledger_that_is_gone_with_its_backup_is_reported(world, repo):
    world.proposed(repo)
    assert "start afresh" not in " ".join(world.run("doctor").out.split())
    for name in ("ledger.db", "backups/ledger.db"):
        (world.data / name).unlink()
    assert "start afresh" in " ".join(world.run("doctor", "--repair").out.split())


async def test_a_key_that_cannot_write_does_not_end_the_app(world, repo):
    world.proposed(repo)
    full = sqlite3.OperationalError("database or disk is full")
    with mock.patch("ax_tui.history.queries.unread.mark_read", side_effect=full):
        async with running(first_key="2") as pilot:
            await until(pilot, "Ticket")
            await pilot.press("M")
            await until(pilot, "disk has space")
