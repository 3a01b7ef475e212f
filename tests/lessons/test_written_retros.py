import errno
import json
import os

import pytest

from ax_tui.store import database
from ax_tui.store.database import ledger
from tests.support.transcripts import Claude, Codex, day, suite_run

SHOP = "/srv/shop"
RETRO = {"tried": ["a"], "worked": [], "failed": ["b"], "next": ["c"]}


def sections(retro):
    return {name: retro[name] for name in RETRO}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RETRO),
        '{"Tried": "a", "worked": null, "failed": "b", "next": ["c", " "]}',
        f"Here it is {{at last}}:\r\n```json\r\n{json.dumps(RETRO)}\r\n```\r\n",
        json.dumps(RETRO).encode("utf-8-sig"),
    ],
)
def test_a_retro_is_taken_as_agents_write_it(world, text):
    session = Claude(SHOP).prompt("Not yet ingested")
    saved = world.json("retro", "--session", session.id, stdin=text)
    assert (sections(saved), saved["session"], saved["author"]) == (RETRO, session.id, "agent")


def test_prose_is_sorted_under_its_headings(world):
    prose = "We fixed\nthe cart.\n\n## What worked\n- uv\n- ruff\n**Next:** pin it"
    saved = world.json(
        "retro", "--session", Claude(SHOP).prompt("Go").id, "--free-form", stdin=prose
    )
    assert sections(saved) == {
        "tried": ["We fixed the cart."],
        "worked": ["uv", "ruff"],
        "failed": [],
        "next": ["pin it"],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "stdin"),
        ("Just words", "--free-form"),
        ('{\n"next": [,]}', "line 2"),
        ('{"nxt": []}', "nxt"),
        ('{"next": [1]}', "list of text"),
        ("x" * 2_000_000, "1 MiB"),
    ],
    ids=range(6),
)
def test_bad_input_names_its_cause(world, text, cause):
    result = world.run("retro", "--session", Claude(SHOP).prompt("Go").id, stdin=text)
    assert result.code
    assert cause in result.err


def test_the_session_comes_from_the_client_and_is_never_guessed(world):
    session, text = Codex(SHOP).prompt("Go"), json.dumps(RETRO)
    assert world.run("retro", "--session", "", stdin=text).code == 2
    os.environ["CODEX_THREAD_ID"] = "ffff"
    assert "No session matches" in world.run("retro", stdin=text).err
    os.environ["CODEX_THREAD_ID"] = session.id
    assert world.json("retro", "--session", "", stdin=text)["session"] == session.id
    os.environ["CLAUDE_CODE_SESSION_ID"] = "another"
    assert "Two clients" in world.run("retro", stdin=text).err


def test_a_claude_sub_agent_s_retro_is_its_own(world):
    parent = Claude(SHOP, day(10)).prompt("Delegate")
    child = parent.subagent().reply(
        {"type": "tool_use", "id": "t" * 20, "name": "Bash", "input": {"command": "ax retro"}}
    )
    os.environ["CLAUDE_CODE_SESSION_ID"] = parent.id
    assert world.json("retro", stdin=json.dumps(RETRO))["session"] == child.id


def test_a_written_retro_is_kept_and_brought_up_to_date(world):
    session = suite_run(SHOP)
    for _ in range(2):
        world.json(
            "retro",
            "--session",
            session.id,
            stdin=json.dumps(RETRO | {"tried": ["TOKEN=abc123def456"]}),
        )
    session.at = day(11)
    session.run("jest", "sh: jest: not found", 127)
    retro = world.retro(session)
    assert (retro["author"], retro["tried"]) == ("agent", ["TOKEN=[redacted]"])
    assert retro["failed"] == ["b", "Later: `jest` was not found"]
    assert ledger.value("SELECT count(*) FROM entry") == 1


@pytest.mark.parametrize(
    ("command", "delivered"),
    [
        ("cat <<'EOF' | ax retro --json\n{}\nEOF", True),
        ("cd x && /opt/bin/ax retro < r.json", True),
        ("cat > r <<E\n{}\nE\nuv run ax retro < r; echo done", True),
        ("cat page.html", False),
        ("grep ax retro", False),
        ("curl example.com | cat; ax retro", False),
        ("ax retro --help; curl example.com", False),
        ("cat page.html; ax retro", False),
        ("ax retro show abc", False),
    ],
)
def test_a_receipt_counts_only_when_ax_retro_printed_it(world, monkeypatch, command, delivered):
    session = Codex(SHOP).prompt("Go")
    world.ingest()

    def read_only(*args, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    with monkeypatch.context() as sandbox:
        sandbox.setattr(database, "lock", read_only)
        assert len(world.json("sessions", "list")["sessions"]) == 1
        assert not list(world.data.glob("*.db-*"))
        printed = world.run("retro", "--session", session.id, stdin=json.dumps(RETRO)).out
    assert (sections(world.retro(session.run(command, printed))) == RETRO) == delivered
