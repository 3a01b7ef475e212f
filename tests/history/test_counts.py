"""Replays, gateways, imports and threads in several files count once, also after an upgrade."""

import shutil
from pathlib import Path

import pytest

from ax_tui.history.ingest import reading
from ax_tui.store.database import graph
from tests.support.transcripts import Claude, Codex, day, imported

SHOP = "/srv/shop"
RELEASED = Path(__file__).parents[1] / "fixtures/miscounted"
TEXT = {"type": "text", "text": "Yes."}


def total(world, name):
    return sum(s[name] if name in s else s["tokens"][name] for s in world.sessions().values())


def said(world, session):
    return [turn["text"] for turn in world.turns(session)]


def families():
    return graph.value("SELECT count(DISTINCT family) FROM session")


def answer(session, message_id, usage, block=TEXT, model="claude-x", **fields):
    message = {"id": message_id, "model": model, "content": [block], "usage": usage}
    return session.row("assistant", message=message, **fields)


def side_question(parent):
    aside = parent.subagent()
    for row in parent.rows():
        aside.write(row | aside.envelope | {"requestId": "req_again"})
    return answer(aside, "msg_" + "b" * 24, {"output_tokens": 7}, requestId="req_b")


def original(at=0, task="Add a basket"):
    session = Claude(SHOP, day(at)).prompt(task).run("yarn add zod")
    return session.prompt("No, use pnpm, not yarn.").run("pnpm add zod").say("Added.")


def read_in_turn(world, transcripts):
    contents = [each.path.read_bytes() for each in transcripts]
    for each in transcripts:
        each.path.unlink()
    for each, data in zip(transcripts, contents, strict=True):
        each.path.write_bytes(data)
        world.ingest()


def test_a_side_question_adds_only_its_own_answer(world):
    parent = Claude(SHOP).prompt("Go")
    side_question(answer(parent, "msg_" + "a" * 24, {"output_tokens": 20}, requestId="req_a"))
    assert (total(world, "output"), world.sessions()[parent.id]["tokens"]["output"]) == (27, 20)


def test_a_gateway_s_one_id_is_many_replies_and_a_fork_repeats_none(world):
    sessions = [Claude(SHOP, day(number)) for number in range(2)]
    for session in sessions:
        answer(session.prompt("One"), "relay", {"input_tokens": 9, "output_tokens": 1})
        answer(session, "relay", {"input_tokens": 9, "output_tokens": 100})
        session.prompt([{"type": "tool_result", "tool_use_id": "call_0"}])
        answer(session, "relay", {"input_tokens": 19, "output_tokens": 20})
        answer(session.prompt("Two"), "relay", {"input_tokens": 19, "output_tokens": 3})
    sessions[0].fork()
    found = world.sessions()
    assert [found[each.id]["tokens"]["output"] for each in sessions] == [123, 123]
    assert total(world, "output") == 246


def test_an_advisor_s_tokens_are_kept_under_its_own_model(world):
    own = {"type": "message", "input_tokens": 5, "output_tokens": 50}
    advice = {"type": "advisor_message", "model": "big", "input_tokens": 300, "output_tokens": 9}
    usage = {"input_tokens": 10, "output_tokens": 100, "iterations": [own, advice, own, advice]}
    session = Claude(SHOP).prompt("Go")
    for _ in range(2):
        answer(session, "msg_" + "a" * 24, usage)
    world.ingest()
    sql = "SELECT model, sum(input), sum(output) FROM usage GROUP BY model"
    assert graph.rows(sql).fetchall() == [("big", 600, 18), ("claude-x", 10, 100)]


@pytest.mark.parametrize("in_ledger", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_an_import_is_a_copy_with_turns_of_its_own(world, in_ledger, order):
    source = original()
    copy = imported(source, day(2), in_ledger).prompt("Now the till").say("Done.")
    read_in_turn(world, [source, copy][::order])
    assert (total(world, "prompts"), families()) == (3, 1)
    assert said(world, copy) == ["Now the till", "Done."]


@pytest.mark.parametrize("in_ledger", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_imports_keep_their_turns_once_while_the_original_is_unknown(world, in_ledger, order):
    source, other = original(), original(task="Rename the till")
    copies = [imported(source, day(2), in_ledger), imported(other, day(2), in_ledger)]
    copies.append(imported(source.prompt("Test it").say("Tested."), day(3), in_ledger))
    source.path.unlink()
    other.path.unlink()
    read_in_turn(world, copies[::order])
    assert (total(world, "prompts"), families()) == (5, 2)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), (0, 2, 1)])
def test_a_thread_in_several_files_reads_in_order(world, order):
    first = Codex(SHOP, day(0))
    parts = [first, first.next_part(day(1)), first.next_part(day(2), "/srv/elsewhere")]
    for number, part in enumerate(parts):
        part.prompt(f"Ask {number}").run(f"make {number}").tokens(10)
    read_in_turn(world, [parts[each] for each in order])
    assert said(world, first) == [f"{word} {n}" for n in range(3) for word in ("Ask", "make")]
    assert graph.rows("SELECT cwd, opening, output_tokens FROM session").fetchall() == [
        (SHOP, "Ask 0", 30)
    ]


def test_a_reftable_repository_s_stand_in_is_no_branch(world):
    Claude(SHOP, branch=".invalid").prompt("Go").run("ls")
    Codex(SHOP, git={"branch": ".invalid"}).prompt("Go").run("ls")
    world.ingest()
    sql = "SELECT branch FROM session UNION SELECT branch FROM event WHERE kind = 'call'"
    assert graph.column(sql) == ["HEAD"]


def graph_as_read(world):
    found = world.sessions()
    turns = graph.rows(
        "SELECT id, kind, text FROM session JOIN event ON session = session.number ORDER BY id, event.number"
    )
    counts = {name: (each["prompts"], each["tokens"]) for name, each in found.items()}
    return counts, turns.fetchall(), dict(graph.rows("SELECT id, family FROM session"))


def as_released(world):
    """The first release read these transcripts, and stored this."""
    shutil.copytree(RELEASED / "data", world.data)
    for client in ("claude", "codex"):
        shutil.copytree(RELEASED / client, world.home / f".{client}", dirs_exist_ok=True)


@pytest.mark.parametrize("chunk", [600, reading.CHUNK_BYTES])
def test_an_upgrade_ends_as_a_first_reading_would(world, monkeypatch, chunk):
    monkeypatch.setattr(reading, "CHUNK_BYTES", chunk)
    as_released(world)
    upgraded = graph_as_read(world)
    graph.close()
    shutil.rmtree(world.data)
    assert upgraded == graph_as_read(world)


def test_an_upgrade_keeps_what_has_no_transcript_and_counts_it_once(world):
    as_released(world)
    files = {path: path.read_text() for path in world.home.glob(".claude/projects/*/*.jsonl")}
    gone = next(p for p, text in files.items() if "Fork me" in text and "Forked" not in text)
    fork = next(p for p, text in files.items() if "Forked" in text)
    cut = next(p for p, text in files.items() if "Tool loaded." in text)
    gone.unlink()
    cut.write_text("".join(files[cut].splitlines(keepends=True)[:-1]))
    found = world.sessions()
    assert [found[each.stem]["tokens"]["output"] for each in (gone, fork)] == [20, 10]
    assert [found[each.stem]["prompts"] for each in (gone, fork, cut)] == [1, 1, 2]


def test_forgetting_a_folder_finds_what_the_release_stored_from_there(world):
    as_released(world)
    world.json("forget", "--folder", "/srv/client", "--yes")
    stored = b"".join(path.read_bytes() for path in world.data.rglob("*") if path.is_file())
    assert (b"Globex" in stored, b"Tidy the basket" in stored) == (False, True)
