"""A long session is read a chapter at a time, and gives the same however it arrived."""

import random
import shutil

import pytest

from ax_tui.lessons import chapters
from ax_tui.store.database import graph, ledger
from tests.support.copilot import MODEL, Copilot, tokens
from tests.support.states import files_that_hold
from tests.support.transcripts import Claude, day

DERIVED = "friction charge derived_retro commit_call edited_file tool_use diagnostic lead".split()


@pytest.fixture(autouse=True)
def short_chapters(monkeypatch):
    monkeypatch.setattr(chapters, "TURNS", 20)
    monkeypatch.setattr(chapters, "MARGIN", 8)


def work(session, chance, rounds):
    for _ in range(rounds):
        name = "".join(chance.choices("bdfgklm", k=6))
        steps = [
            lambda name=name: session.prompt(f"Rename the {name} helper"),
            lambda: session.prompt("No, use pnpm, not npm"),
            lambda name=name: session.edit(f"{name[:2]}.py"),
            lambda: session.run("pytest", "zsh: command not found: pytest", 127),
            lambda: session.run("uv run pytest", "3 passed"),
            lambda name=name: session.run("mypy", f"{name}.py:3: error: Bad type  [misc]", 1),
            lambda name=name: session.run(f"git commit -m {name}", f"[main abc1234] {name}"),
            lambda name=name: session.say(f"Done with {name}."),
        ]
        chance.choice(steps)()
    return session


def stored():
    queries = [f"SELECT * FROM {table}" for table in DERIVED]
    queries.append("SELECT ref, text FROM document JOIN document_text ON document_text.rowid = id")
    return [sorted(map(repr, graph.rows(sql))) for sql in queries]


def stored_by_one_reading(world):
    graph.close(), ledger.close()
    shutil.rmtree(world.data)
    world.ingest()
    return stored()


def finished():
    return graph.value("SELECT count(*) FROM chapter")


@pytest.mark.parametrize("seed", range(4))
def test_the_result_is_the_same_however_the_session_arrived(world, repo, seed):
    chance = random.Random(seed)
    session = work(Claude(repo, day(0)).prompt("Tidy the cart"), chance, 110)
    lines = session.path.read_text().splitlines(keepends=True)
    # A cut may fall between a call and its result.
    for end in [*sorted(chance.sample(range(1, len(lines)), 12)), len(lines)]:
        session.path.write_text("".join(lines[:end]))
        world.ingest()
    assert finished() == 5
    assert stored() == stored_by_one_reading(world)


def test_a_mistake_is_found_and_costed_once_wherever_a_chapter_ends(world, repo):
    session = Claude(repo, day(0)).prompt("Go")
    for _ in range(21):
        session.run("pytest", "zsh: command not found: pytest", 127).run("uv run pytest").say("Ok.")
    world.ingest()
    sql = "SELECT json_extract(finding, '$.remedy') FROM friction WHERE cause = 'missing:pytest'"
    assert graph.column(sql) == ["`uv run pytest` worked"] * 21
    assert graph.value("SELECT count(DISTINCT event) FROM charge") == 21
    assert graph.value("SELECT count(*) - count(DISTINCT at) FROM charge") == 0
    uses = graph.rows("SELECT name, worked, failed FROM tool_use ORDER BY name").fetchall()
    assert uses == [("pytest", 0, 21), ("uv run pytest", 21, 0)]


def test_one_more_turn_reads_only_the_last_chapter(world, repo, monkeypatch):
    session = work(Claude(repo, day(0)).prompt("Go"), random.Random(1), 210)
    world.ingest()
    read, find = [], chapters.friction_at_turns
    monkeypatch.setattr(
        chapters, "friction_at_turns", lambda part: read.append(len(part.events)) or find(part)
    )
    session.prompt("Mention the zeppelin")
    world.ingest()
    assert read == [20]
    assert len(world.json("recall", "zeppelin", "--all", "--sources", "turn")["hits"]) == 1


def test_a_result_that_comes_chapters_later_is_seen(world, repo):
    session = Claude(repo, day(0)).prompt("Go")
    call = {"type": "tool_use", "id": "toolu_" + "x" * 20, "name": "Bash"}
    work(session.reply(call | {"input": {"command": "deploy"}}), random.Random(2), 70)
    world.ingest()
    assert finished() == 3
    error = "Exit code 127\nzsh: command not found: deploy"
    session.prompt(
        [{"type": "tool_result", "tool_use_id": call["id"], "content": error, "is_error": True}]
    )
    world.ingest()
    assert graph.value("SELECT count(*) FROM friction WHERE cause = 'missing:deploy'") == 1
    assert stored() == stored_by_one_reading(world)


def test_tokens_that_are_told_only_at_the_end_are_charged_in_every_chapter(world, repo):
    session = Copilot(repo, day(0), old=True).prompt("Go")
    for _ in range(30):
        session.run("pytest", "zsh: command not found: pytest", 127).run("uv run pytest").say("Ok.")
    world.ingest()
    assert finished() == 4
    session.row("session.shutdown", modelMetrics={MODEL: {"usage": tokens(900_000, 900)}})
    world.ingest()
    assert graph.value("SELECT count(*) FROM charge WHERE dollars > 0.01") == 30
    assert stored() == stored_by_one_reading(world)


def test_forgetting_a_session_leaves_nothing_in_its_chapters(world, repo):
    session = work(Claude(repo, day(0)).prompt("Rename the zeppelin"), random.Random(3), 50)
    world.ingest()
    assert "zeppelin" in graph.value("SELECT findings FROM chapter")
    world.json("forget", session.id, "--yes")
    assert files_that_hold(world, "zeppelin") == []
