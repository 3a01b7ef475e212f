import sqlite3
from contextlib import closing

from tests.support.experiments import accepted, verdict, work
from tests.support.transcripts import day, suite_run
from tests.support.world import tree


def test_with_no_store_it_makes_none(world):
    result = world.run("status")
    assert (result.code, result.out) == (0, "ax: no sessions read yet; run `ax ingest`\n")
    assert not world.data.exists()


def test_it_counts_what_awaits_here_and_only_reads(world, here):
    world.proposed(here)
    suite_run(here, day(5))
    before = tree(world.data)
    assert world.run("status").out == "ax: 1 proposal · 3 sessions to reflect on\n"
    assert world.run("status", "--repo", world.repo("other")).out == "ax: nothing awaits you\n"
    assert tree(world.data) == before
    assert world.run("status", "--repo", here, "--all").code == 2


def test_a_sub_agent_whose_parent_is_gone_is_no_session(world, here):
    parent = suite_run(here, day(5))
    parent.subagent().prompt("Look around").run("ls")
    parent.path.unlink()
    world.proposed(here)
    assert world.run("status").out == "ax: 1 proposal · 3 sessions to reflect on\n"


def test_a_broken_fix_and_its_verdict(world, here):
    sig = accepted(world, here)
    work(here, "x" * 10)
    verdict(world, sig, 17.5)
    assert world.run("status").out.startswith("ax: 1 fix broken · 1 verdict due")
    world.json("improve", "accept", world.proposals()[0]["sig"], "--yes")
    world.ingest()
    assert [world.json("status")[key] for key in ("broken", "verdicts")] == [0, 0]


def test_an_older_store_is_left_for_ingest_to_upgrade(world, here):
    world.proposed(here)
    with closing(sqlite3.connect(world.data / "graph.db")) as graph:
        graph.execute("PRAGMA user_version = 3")
    before = tree(world.data)
    assert world.run("status").out == "ax: run `ax ingest` to finish upgrading\n"
    assert tree(world.data) == before
