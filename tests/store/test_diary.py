import json
import os
from contextlib import contextmanager
from unittest import mock

import dag_cbor
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from multiformats import CID, multibase, multihash

from ax_tui.knowledge.advisor.cases import split_cases
from ax_tui.store import database
from ax_tui.store.database import ledger
from ax_tui.store.ledger import entries
from tests.support.transcripts import Claude

FIX = "Regenerate both clients with `make clients`"


def flag(world, happened="The Go client was stale", fix=FIX):
    found = world.json("flag", f"What happened: {happened}\nFix: {fix}\nTags: api")["entries"]
    return [each["id"] for each in found]


def problems(world):
    result = world.run("diary", "verify", "--json")
    found = json.loads(result.out)
    assert result.code == (not found["ok"]) == bool(found["problems"])
    return [(each["id"], each["kind"]) for each in found["problems"]]


def test_an_entry_can_be_verified_without_ax(world, here):
    incident, learning = flag(world)
    (entry,) = entries.with_id(learning)
    content = world.json("diary", "show", learning[7:20])
    assert (content["kind"], content["tags"], content["behind"][0]["id"]) == (
        "semantic",
        ["api"],
        incident,
    )
    signed = {name: content[name] for name in entry.__struct_fields__[2:]}
    signed |= {"at": entry.at, "relations": [["derived_from", incident]]}
    digest = multihash.digest(dag_cbor.encode(signed), "sha2-256")
    assert str(CID("base32", 1, "dag-cbor", digest)) == learning
    key = Ed25519PublicKey.from_public_bytes(multibase.decode(entry.signer.split(":")[2])[2:])
    key.verify(bytes.fromhex(entry.signature), f"ax entry {learning}".encode())
    assert (world.data / "diary.key").stat().st_mode & 0o777 == 0o600


def test_a_revised_retro_supersedes_the_earlier_one(world, here):
    session = Claude(here).prompt("Hello")
    for words in ("First", "Second"):
        world.json("retro", "--session", session.id, stdin=json.dumps({"next": [words]}))
    second, first = world.json("diary", "list", "--kind", "reflection")["entries"]
    assert second["relations"] == [{"type": "supersedes", "id": first["id"]}]
    assert second["id"][:16] in world.run("diary", "show", first["id"]).out


@pytest.mark.parametrize("number", [1, 3, 4])
@pytest.mark.parametrize(
    ("damage", "kind"),
    [
        ("UPDATE entry SET body = replace(body, 'client', 'server')", "altered"),
        ("UPDATE entry SET body = CAST(x'7bff' AS TEXT)", "altered"),
        ("UPDATE entry SET author = 'user'", "altered"),
        ("UPDATE entry SET previous = NULL", "altered"),
        ("UPDATE entry SET signature = '00'", "altered"),
        ("DELETE FROM entry", "missing"),
    ],
)
def test_verify_names_what_was_altered_or_is_missing(world, here, damage, kind, number):
    ids = flag(world) + flag(world, "The Rust client was stale")
    assert problems(world) == []
    ledger.rows(f"{damage} WHERE number = ?", number)
    assert problems(world) == [(ids[number - 1], kind)]
    flag(world, "The Java client was stale")
    assert problems(world) == [(ids[number - 1], kind)]
    assert world.run("diary", "list").code == 0


def test_entries_under_a_lost_key_are_named_until_it_is_trusted(world, here):
    first, _ = flag(world)
    old = world.json("diary", "trust")["own"]
    (world.data / "diary.key").unlink()
    flag(world, "Again")
    assert problems(world) == [(first, "foreign")]
    world.json("diary", "trust", old, 1)
    assert problems(world) == []


@contextmanager
def elsewhere(world):
    with mock.patch.dict(os.environ, AX_HOME=str(world.root / "other")):
        yield


@pytest.fixture
def pack(world, here):
    with elsewhere(world):
        flag(world, "Slow suite", "Run `pytest -n auto` for the whole suite")
        for language in ("Go", "Rust", "Java", "Ruby"):
            flag(
                world, f"The {language} client in {world.home}/api was stale, said dev@example.com"
            )
        world.json("diary", "pack", "--yes")
    return here / "learnings.axpack"


def test_a_pack_is_previewed_redacted_ordered_and_within_its_budget(world, here, pack):
    text = pack.read_text()
    assert (str(world.home) in text, "example.com" in text, "~/api" in text) == (False, False, True)
    assert text.index("make clients") < text.index("pytest -n")
    with elsewhere(world):
        asked = world.run("diary", "pack", "small.axpack", "--budget", 60)
        assert (asked.code, "pytest -n" in asked.out, "make clients" in asked.out) == (
            2,
            True,
            False,
        )
        (here / "notes.txt").write_text("mine")
        assert "not a pack" in world.run("diary", "pack", "notes.txt", "--yes").err
    assert not (here / "small.axpack").exists()


def test_an_import_proposes_and_trust_scales_its_evidence_and_examples(world, pack):
    def standing():
        cited = world.json("advisor", "ask", "How do I regenerate the clients?")["sources"]
        database.open_store()
        return (
            [e["sessions"] for e in world.proposals()],
            len(cited),
            [e.weight for e in split_cases()[0]],
        )

    pack.write_bytes(b"\xef\xbb\xbf" + pack.read_bytes().replace(b"\n", b"\r\n"))
    came = world.json("diary", "import", pack)
    size = world.json("diary", "verify")["entries"]
    assert (world.json("diary", "import", pack), world.json("diary", "verify")["entries"]) == (
        came,
        size,
    )
    assert (standing(), world.json("prime")["text"]) == (([0, 0], 0, []), "")
    world.json("diary", "trust", came["signer"][-8:], 0.5, "--name", "team")
    assert standing() == ([2, 1], 1, [0.5, 0.5])
    world.json("config", "gates.promote", "auto")
    world.json("diary", "trust", "team", 1)
    assert (standing()[0], world.json("prime")["text"], problems(world)) == ([4, 1], "", [])


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace("make clients", "make worse"),
        lambda text: json.dumps((pack := json.loads(text)) | {"entries": pack["entries"][1:]}),
        lambda text: text[:200],
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: "[" * 100_000,
    ],
)
def test_a_damaged_pack_imports_nothing(world, pack, damage):
    pack.write_text(damage(pack.read_text()))
    result = world.run("diary", "import", pack)
    assert (result.code, world.proposals(), world.json("diary", "list")["entries"]) == (1, [], [])


def test_a_pack_has_the_latest_words_and_leaves_commands_whole(world, here):
    flag(world)
    words = "Clone `git@host.com:a/b.git` into `src/home/x.ts` and pin `pkg@1.2.x`"
    world.json("lessons", "edit", world.json("lessons", "list")["lessons"][0]["id"], words)
    world.json("diary", "pack", "--yes")
    text = (here / "learnings.axpack").read_text()
    assert (words in text, FIX in text) == (True, False)


def test_a_pack_has_a_reviews_lesson_without_its_edits(world, here):
    (here / "AGENTS.md").write_text("A private line\n")
    review = {
        "expected": "A green build",
        "actual": "The client was stale, said dev@example.com",
        "why": "It is generated",
        "next": FIX,
        "fixes": [{"path": "AGENTS.md", "old": "A private line", "new": "Another private line"}],
    }
    with elsewhere(world):
        world.json("aar", "--yes", stdin=json.dumps(review))
        assert world.json("diary", "pack", "--yes")["learnings"] == 1
    text = (here / "learnings.axpack").read_text()
    assert ("It is generated" in text, "private" in text, "example.com" in text) == (
        True,
        False,
        False,
    )
    (sig,) = world.json("diary", "import", "learnings.axpack")["proposals"]
    assert (FIX in world.json("improve", "show", sig)["text"], problems(world)) == (True, [])
