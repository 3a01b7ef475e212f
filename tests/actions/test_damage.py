"""Whatever is damaged, each command gives a message, and ax can still be uninstalled."""

import json
import sqlite3
from contextlib import closing

import pytest

from ax_tui.store import database
from tests.knowledge.test_reviews import REVIEW
from tests.support.world import tree

COMMANDS = """doctor; improve list; improve show SIG; improve verdict; improve undo SIG --yes; retro list;
    lessons list; recall pytest; sessions list; insights; skills; project context; project harness; prime;
    diary list; diary verify; evidence SIG; config; reflect dossier; knowledge drift; flag Fix: run make;
    aar --yes; improve accept SIG --yes; install --yes; ingest; forget --repo . --yes"""


def altered(file, statements):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        tables = connection.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
            " AND name NOT GLOB 'document_text*'"
        )
        for (table,) in tables.fetchall():
            columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            for sql in statements(table, columns):
                connection.execute(sql)


def json_becomes(value):
    return lambda file: altered(
        file,
        lambda table, columns: [
            f"""UPDATE OR IGNORE {table} SET "{e}" = '{value}' WHERE "{e}" GLOB '[[{{]*'"""
            for e in columns
        ],
    )


DAMAGE = {
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:9000]),
    "garbage": lambda file: file.write_bytes(b"\xff\x00junk" * 999),
    "no tables": lambda file: altered(file, lambda table, _: [f"DROP TABLE {table}"]),
    "no column": lambda file: altered(
        file, lambda table, columns: [f'ALTER TABLE {table} RENAME "{columns[-1]}" TO lost']
    ),
    "bad JSON": json_becomes("{"),
    "other JSON": json_becomes("[7]"),
}
FILES = "config.toml primer.json guards.json ax-hook.sh ../home/.claude.json".split()


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, kind) for name in ("graph.db", "ledger.db") for kind in DAMAGE),
        *((name, "garbage") for name in FILES),
    ],
)
def test_damage_gives_a_message_and_does_not_block_uninstall(world, here, name, kind):
    sig = world.proposed(here)
    world.accept(sig, "hook")
    world.json("flag", "Fix: Run `make clients` after an API change")
    world.json("install", "--yes")
    (world.data / "backups/ledger.db").unlink()
    DAMAGE[kind](world.data / name)
    assert world.run("uninstall", "--yes").code == 0
    assert not any(b"ax-hook" in (each or b"") for each in tree(world.home).values())
    assert not list(world.home.rglob("SKILL.md"))
    for command in COMMANDS.replace("SIG", sig).split(";"):
        result = world.run(*command.split(), stdin=json.dumps(REVIEW))
        assert result.code == 0 or result.err.startswith("ax: ") or result.out, result.err
    (world.data / "faults.log").unlink(missing_ok=True)


@pytest.mark.parametrize("lack", ["is too old", "has no FTS5"])
def test_a_sqlite_that_will_not_do_is_named_and_nothing_is_repaired(world, monkeypatch, lack):
    world.json("install", "--yes")
    database.ensure_capable_sqlite.cache_clear()
    if lack == "is too old":
        monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    else:
        monkeypatch.setitem(database._EXTENSIONS, "FTS5", "CREATE VIRTUAL TABLE a USING absent(b)")
    for command in ("ingest", "doctor", "doctor --repair"):
        result = world.run(*command.split())
        assert result.code == 1
        assert f"SQLite, {sqlite3.sqlite_version}, {lack}" in result.out + result.err
    assert not (world.data / "damaged").exists()
    assert world.run("uninstall", "--yes").code == 0


def test_damage_that_no_check_finds_is_no_traceback_either(world, here):
    world.proposed(here)
    with closing(sqlite3.connect(world.data / "ledger.db", isolation_level=None)) as ledger:
        ledger.execute("UPDATE lesson SET last_at = 'soon'")
    process = world.spawn("improve", "list", text=True)
    _, said = process.communicate(timeout=60)
    assert (process.returncode, "ax doctor --repair" in said, "Traceback" in said) == (
        1,
        True,
        False,
    )
