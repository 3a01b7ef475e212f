import copy
import json
import os
import shutil
import sys
import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st

from ax_tui.clients.claude.reader import ClaudeReader
from ax_tui.clients.transcripts import lines
from ax_tui.lessons.friction import catalogue
from ax_tui.store.database import graph
from tests.support.transcripts import Claude, Codex, day, suite_run

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SHOP = "/srv/shop"


def texts(world, session):
    return [turn["text"] for turn in world.turns(session)]


def test_only_what_is_new_is_read(world, monkeypatch):
    growing, _ = Claude(SHOP).prompt("One"), Claude(SHOP).prompt("Other")
    assert world.ingest()["files"] == 2
    assert world.ingest()["files"] == 0
    fed, feed = [], ClaudeReader.feed
    monkeypatch.setattr(ClaudeReader, "feed", lambda *args: (fed.append(args[1]), feed(*args)))
    growing.prompt("Two")
    assert world.ingest()["sessions"] == 1
    assert (len(fed), texts(world, growing)) == (1, ["One", "Two"])


def test_the_newest_file_is_read_first(world):
    old, new = Claude(SHOP, day(0)).prompt("Old"), Codex(SHOP, day(5)).prompt("New")
    world.ingest()
    assert graph.column("SELECT id FROM session ORDER BY number") == [new.id, old.id]


def test_since_leaves_older_files_for_later(world):
    Claude(SHOP, day(0)).prompt("Old")
    Claude(SHOP, day(9)).prompt("New")
    assert world.json("ingest", "--since", "3d")["files"] == 1
    assert world.ingest()["files"] == 1
    assert "7d" in world.run("ingest", "--since", "lately").err


def test_a_replaced_file_is_read_again_without_double_counting(world):
    session = Claude(SHOP).prompt("Before").say("Kept")
    world.ingest()
    session.path.write_text(session.path.read_text().replace("Before", "After!"))
    assert texts(world, session) == ["After!", "Kept"]
    session.path.write_text(session.path.read_text().replace("After!", "A much longer one"))
    assert texts(world, session) == ["A much longer one", "Kept"]


def test_a_truncated_file_loses_nothing_and_its_new_rows_are_read(world):
    session = Claude(SHOP).prompt("One").run("make " + "x" * 900, "no", 1)
    world.ingest()
    session.path.write_text("".join(session.path.read_text().splitlines(keepends=True)[:2]))
    session.prompt("Two")
    found = world.sessions()[session.id]
    assert (found["prompts"], found["failed_calls"]) == (2, 1)


def test_an_archived_and_compressed_rollout_is_the_same_session(world):
    session = Codex(SHOP).prompt("Go").run("ls", "cart.py")
    world.ingest()
    session.say("Late")
    archived = world.home / ".codex/archived_sessions" / f"{session.path.name}.zst"
    archived.parent.mkdir()
    archived.write_bytes(zstd.compress(session.path.read_bytes()))
    session.path.unlink()
    assert texts(world, session) == ["Go", "ls", "Late"]
    assert "cart.py" in world.run("sessions", "show", session.id, "--output").out


def test_sessions_and_evidence_outlive_their_transcripts(world):
    sig = world.proposed(SHOP)
    shutil.rmtree(world.home / ".claude")
    assert len(world.sessions()) == 3
    evidence = world.json("improve", "show", sig)["evidence"]
    assert "has expired" in world.run("sessions", "show", evidence[0]["session"], "--output").out


def test_bad_lines_are_counted_and_the_rest_is_read(world):
    session = Claude(SHOP).prompt("One")
    with session.path.open("ab") as file:
        file.write(
            b'// note\n\nnull\n{"type":"user","message":7}\n{"type":"new-kind","message":7}\n'
            + b"[" * 99_999
            + b"\n"
        )
    session.prompt("Two \ud83d")
    data = session.path.read_bytes().replace(b"One", b"On\xff").replace(b"\n", b"\r\n")
    session.path.write_bytes(b"\xef\xbb\xbf" + data + b'{"type":"user","mess')
    assert world.ingest()["skipped_lines"] == 4
    assert texts(world, session) == ["On\ufffd", "Two ?"]


def test_a_last_line_with_no_newline_is_read_once_it_is_whole(world):
    session = Claude(SHOP).prompt("One")
    session.path.write_text(session.path.read_text().rstrip())
    assert texts(world, session) == ["One"]


def test_memory_is_bounded_by_the_line_limit(world, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 1 << 20)
    world.ingest()
    session = (
        Claude(SHOP)
        .prompt("One")
        .write({"type": "progress", "data": "x" * 40_000_000})
        .prompt("Two")
    )
    tracemalloc.start()
    skipped = world.ingest()["skipped_lines"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (skipped, texts(world, session)) == (1, ["One", "Two"])
    assert peak < 10_000_000


def test_an_unreadable_file_is_reported_and_stops_nothing(world):
    session = Claude(SHOP).prompt("Fine")
    session.path.with_name("dangling.jsonl").symlink_to("nowhere")
    session.path.with_name("wide.jsonl").write_text('{"type": "user"}\n', encoding="utf-16")
    session.path.with_name("broken.jsonl.zst").write_bytes(b"not zstd at all")
    result = world.run("ingest", "--json")
    assert (result.code, len(json.loads(result.out)["unreadable"])) == (0, 3)
    assert "not UTF-8" in result.err
    assert list(world.sessions()) == [session.id]


def test_a_home_with_no_client_says_where_it_looked(world):
    for client in (".claude", ".codex"):
        (world.home / client).rmdir()
    result = world.run("ingest")
    assert result.code == 0
    assert "~/.claude, ~/.codex" in result.out


def test_the_clients_variables_are_honoured(world):
    session = Claude(SHOP).prompt("Moved")
    os.environ["CLAUDE_CONFIG_DIR"] = str((world.home / ".claude").rename(world.root / "profile"))
    Claude(SHOP).prompt("In the default folder")
    assert list(world.sessions()) == [session.id]


def test_raising_the_detectors_version_derives_old_sessions_again(world, monkeypatch):
    session = suite_run(SHOP)
    world.ingest()
    graph.rows("DELETE FROM derived_retro")
    assert not world.retro(session)["failed"]
    monkeypatch.setattr(catalogue, "VERSION", catalogue.VERSION + 1)
    assert world.retro(session)["failed"]


ODD = st.sampled_from([None, True, -1, 10**30, 1.5, "", "\ud800", [], [None], [[]], {}, {"a": {}}])


@settings(max_examples=25)
@given(st.data())
def test_any_field_of_the_wrong_type_costs_at_most_its_own_row(world, data):
    def spoil(value):
        if isinstance(value, dict | list) and value and data.draw(st.integers(0, 4)):
            key = data.draw(
                st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
            )
            value[key] = spoil(value[key])
            return value
        return copy.deepcopy(data.draw(ODD))

    for session in (suite_run(SHOP), Codex(SHOP).prompt("Go").run("make", "no", 1).tokens(3)):
        for row in session.rows() * 3:
            session.write(spoil(row))
        session.prompt("Still read")
        assert "Still read" in texts(world, session)


def test_a_prompt_of_control_characters_is_still_reviewed(world):
    session = Claude(SHOP).prompt("\x00").edit("cart.py").prompt("\x1b[0m").run("make", "no", 2)
    assert world.retro(session)["session"] == session.id
    assert not (world.data / "faults.log").exists()
