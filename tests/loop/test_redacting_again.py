"""What an earlier release stored in clear is redacted on upgrade."""

import base64
import json
import sqlite3
from contextlib import closing, contextmanager

import pytest

from ax_tui.clients.transcripts import content
from ax_tui.core import redaction
from ax_tui.loop.redacting import stage
from tests.store.test_stored_formats import statuses, upgrade
from tests.support.transcripts import Claude, day
from tests.support.world import tree

SECRET = "Hunter22xyz"
SAID = f"DB_PW={SECRET}"
SECRET_IN_CLEAR = [
    ("graph.db", f"UPDATE event SET text = text || ' # {SAID}' WHERE kind = 'prompt'"),
    ("graph.db", f"UPDATE document_text SET text = text || ' {SAID}'"),
    ("ledger.db", f"UPDATE evidence SET quote = quote || ' {SAID}'"),
]


def holders(world):
    found = [
        name
        for name, e in tree(world.data).items()
        if SECRET.lower().encode() in (e or b"").lower()
    ]
    for (splices,) in rows(world, "ledger.db", "SELECT splices FROM journal"):
        found += [
            e for e in json.loads(splices) if SECRET.encode() in base64.b64decode(e["inserted"])
        ]
    return found


def rows(world, name, sql):
    with closing(sqlite3.connect(world.data / name)) as database, database:
        return database.execute(sql).fetchall()


@contextmanager
def finding_no_secrets():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(redaction, "_merged", lambda text, hints: [])
        patch.setattr(redaction, "VERSION", 1)
        yield
    content._label.cache_clear()


@pytest.fixture
def accepted(world, here):
    """A store with the secret in every kind of record, and no transcript to read again."""
    (here / "AGENTS.md").write_text("# Shop\n")
    with finding_no_secrets():
        for number in range(3):
            session = Claude(here, day(number)).prompt(f"Always seed with `{SAID}` first")
            session.run("npm run seed", "Error: DB_PW is not set", 1)
            session.run(f"{SAID} npm run seed", "done").tool("mcp__db__open", {"pw": SECRET})
        world.commit(here, f"Seed with {SAID}", day(1))
        world.ingest()
        world.json("retro", "--session", session.id, stdin=json.dumps({"failed": [SAID]}))
        world.json("flag", f"What happened: {SAID} leaked\nFix: Rotate {SECRET} with `make rotate`")
        sig = world.json("lessons", "add", f"Run `{SAID} make login` before a deploy")["sig"]
        world.accept(sig, "guidance", "--scope", "project")
        world.ingest()
    for each in world.home.rglob("*.jsonl"):
        each.unlink()
    (world.data / "damaged").mkdir()
    (world.data / "damaged/graph.db").write_bytes(b"\0\xff" + SAID.encode() + b"\0rest")
    assert {"graph.db", "ledger.db", "backups/ledger.db", "primer.json"} <= set(
        map(str, holders(world))
    )
    return sig


@pytest.mark.parametrize("more", ["", "\nMine.\n"], ids=["untouched", "added to"])
def test_no_byte_is_left_the_diary_verifies_and_undo_works(world, here, accepted, more):
    before = statuses(world)
    world.ingest()
    assert holders(world) == []
    assert len(world.sessions()) == 3 and statuses(world)[accepted] == before[accepted]
    assert world.json("diary", "verify")["problems"] == []
    guidance = here / "AGENTS.md"
    guidance.write_text(guidance.read_text() + more)
    world.json("improve", "undo", accepted, "--yes")
    assert guidance.read_text() == f"# Shop\n{more}"


def test_a_rejection_survives(world, accepted):
    with finding_no_secrets():
        for each in world.proposals():
            world.json("improve", "reject", each["sig"], "--reason", SAID)
        before = statuses(world)
    world.ingest()
    assert statuses(world) == before and holders(world) == []


@pytest.mark.parametrize("step", ["_redact_journal", "_redact_graph", "wipe_what_was_deleted"])
def test_the_next_run_finishes_after_a_crash(world, accepted, step):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stage, step, lambda *_: open(world.data / "no/such"))  # noqa: SIM115
        assert world.run("ingest").code
    world.ingest()
    assert holders(world) == [] and world.json("diary", "verify")["problems"] == []


@pytest.mark.parametrize("when", ["before", "after"])
def test_an_altered_entry_is_still_found(world, accepted, when):
    if when == "after":
        world.ingest()
    rows(world, "ledger.db", "UPDATE entry SET body = replace(body, 'leaked', 'held')")
    world.ingest()
    assert "does not match" in world.run("diary", "verify").out


def test_the_released_format_is_redacted(world):
    expected = upgrade(world, *SECRET_IN_CLEAR)
    assert holders(world) == [] and world.json("diary", "verify")["problems"] == []
    then = expected["improve list --status all"]["proposals"]
    assert statuses(world) == {each["sig"]: each["status"] for each in then}
