"""What a release stored must open, whole, in every later one. Add a folder for each new format."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ax_tui.lessons.friction import catalogue
from tests.support.states import stored_rows
from tests.support.transcripts import day
from tests.support.world import tree

STORED = Path(__file__).parents[1] / "fixtures/stored"
RELEASES = sorted(STORED.iterdir())
MINED = "guidance__60d8d9b5f9b1b523"
# No session ran the command that the lesson advises, which makes the lesson a guess.
UNPROVEN = "graph.db", "UPDATE event SET text = 'ls tests' WHERE text GLOB 'uv run pytest*'"


def kept_of(now, then):
    """`now`, without the keys that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: kept_of(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(kept_of, now, then))
    return now


@pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.name)
def test_the_databases_and_the_settings_open(world, release):
    shutil.copytree(release / "data", world.data)
    expected = json.loads((release / "expected.json").read_text())
    os.environ["AX_NOW"] = expected.pop("now")
    for command, then in expected.items():
        assert kept_of(world.json(*command.split()), then) == then, command
    world.ingest()
    for command in ("sessions list --subagents", "diary list", "forget --list"):
        assert kept_of(world.json(*command.split()), expected[command]) == expected[command]


@pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.name)
def test_a_team_s_folder_opens(world, here, release):
    shutil.copytree(release / "dot-ax", here / ".ax")
    records = tree(here / ".ax/records")
    assert {f"{each}.toml" for each in world.json("init", "--yes")["loaded"]} == set(records)
    assert tree(here / ".ax/records") == records


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda each: each.name)
def test_a_pack_opens(world, here, release):
    pack = release / "learnings.axpack"
    came = world.json("diary", "import", pack)
    assert sorted(came["proposals"]) == sorted(statuses(world)) and len(came["proposals"]) == 2
    texts = " ".join(each["text"] for each in world.proposals())
    assert "`make clients`" in texts and "`svc version`" in texts
    assert world.json("diary", "verify")["problems"] == []


@pytest.mark.parametrize("is_derived_again", [False, True], ids=["as it is", "new detectors"])
def test_what_came_after_the_first_release_outlives_its_transcripts(
    world, monkeypatch, is_derived_again
):
    expected = lay_out(world, STORED / "0.2")
    then = stored_rows(world)
    monkeypatch.setattr(catalogue, "VERSION", catalogue.VERSION + is_derived_again)
    clients = {each["client"] for each in world.sessions().values()}
    assert clients == {"claude", "codex", "copilot", "gemini", "opencode", "pi"}
    now = stored_rows(world)
    for table in ("reflection", "inspection", "breach", "clone", "checkout", "delivery"):
        assert len(now[f"ledger.{table}"]) == len(then[f"ledger.{table}"]) > 0, table
    for table in ("event", "usage", "model_rates", "charge", "lead", "chapter"):
        assert now[f"graph.{table}"] and then[f"graph.{table}"], table
    for command in (each for each in expected if each.startswith("improve")):
        # The repository is not here, so the files that ax wrote count as deleted.
        kept = {k: v for k, v in expected[command].items() if k not in ("artifact", "caveats")}
        assert kept_of(world.json(*command.split()), kept) == kept, command
    assert world.json("diary", "verify")["problems"] == []


def lay_out(world, release, *changes):
    """A copy of its data, with changes. Returns what it showed then."""
    shutil.copytree(release / "data", world.data)
    for name, sql in changes:
        with closing(sqlite3.connect(world.data / name)) as database:
            database.executescript(sql)
    expected = json.loads((release / "expected.json").read_text())
    os.environ["AX_NOW"] = expected["now"]
    return expected


def upgrade(world, *changes):
    expected = lay_out(world, RELEASES[0], *changes)
    world.ingest()
    return expected


def decide(status):
    """Put another decision in place of the acceptance of the one lesson that rules wrote."""
    sql = f"""UPDATE proposal SET status = '{status}' WHERE sig = '{MINED}';
              DELETE FROM experiment WHERE lesson = (SELECT lesson FROM proposal WHERE sig = '{MINED}')"""
    return "ledger.db", sql


def statuses(world):
    return {each["sig"]: each["status"] for each in world.proposals("all")}


@pytest.mark.parametrize("changes", [[], [UNPROVEN]], ids=["proven", "a guess"])
def test_an_upgrade_leaves_decisions_experiments_and_stated_lessons_alone(world, changes):
    expected = upgrade(world, *changes)
    then = expected["improve list --status all"]["proposals"]
    assert {e["sig"]: (e["status"], e["text"]) for e in world.proposals("all")} == {
        e["sig"]: (e["status"], e["text"]) for e in then
    }
    verdict, before = world.json("improve", "verdict", MINED), expected[f"improve verdict {MINED}"]
    for key in ("accepted_at", "closed_at", "baseline", "locked", "history"):
        assert kept_of(verdict[key], before[key]) == before[key]


@pytest.mark.parametrize(
    ("status", "changes", "after"),
    [
        ("open", [], "open"),
        ("open", [UNPROVEN], None),
        ("rejected", [], "rejected"),
        ("rejected", [UNPROVEN], "rejected"),
    ],
)
def test_an_upgrade_withdraws_only_an_undecided_guess(world, status, changes, after):
    expected = upgrade(world, decide(status), *changes)
    then = {e["sig"]: e["status"] for e in expected["improve list --status all"]["proposals"]}
    assert statuses(world) == {sig: each for sig, each in (then | {MINED: after}).items() if each}


def test_a_repository_that_was_never_on_disk_does_not_get_the_current_one_s_commits(world, here):
    world.commit(here, "Paint the zeppelin", day(0))
    upgrade(world, ("ledger.db", "DELETE FROM repository_alias WHERE alias GLOB 'git:*'"))
    assert world.json("recall", "zeppelin", "--all")["hits"] == []


def test_an_upgrade_gives_each_stored_session_its_leads(world):
    upgrade(world)
    with closing(sqlite3.connect(world.data / "graph.db")) as database:
        ran = (
            "SELECT DISTINCT session FROM event WHERE text GLOB 'uv run pytest*' AND tool = 'shell'"
        )
        led = "SELECT DISTINCT session FROM lead WHERE words GLOB 'uv run pytest*'"
        assert set(database.execute(led)) == set(database.execute(ran)) != set()
