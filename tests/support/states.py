"""All that a user can see of ax's state, for comparing two runs."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.world import tree


def seen_by_a_user(world):
    world.ingest()
    proposals = world.json("improve", "list", "--status", "all", "--limit", 0)["proposals"]
    listed = world.json("sessions", "list", "--subagents", "--limit", 0)["sessions"]
    sessions = {each["id"]: each for each in listed}
    return {
        "sessions": sessions,
        "turns": {
            each: world.json("sessions", "show", each, "--full")["turns"] for each in sessions
        },
        "retros": world.json("retro", "list", "--limit", 0),
        "proposals": [world.json("improve", "show", each["sig"]) for each in proposals],
        "experiments": world.json("improve", "verdict"),
        "hits": sorted(
            each["id"] for each in world.json("recall", "pytest", "--all", "--limit", 0)["hits"]
        ),
        "diary": world.json("diary", "verify"),
        "primer": (world.data / "primer.json").read_text(),
        "files": tree(world.home / "code"),
    }


def stored_rows(world):
    """Each table of both databases. A search index's pages depend on timing, so its words stand for it."""
    found = {}
    for name in ("graph", "ledger"):
        with closing(sqlite3.connect(world.data / f"{name}.db")) as database:
            tables = dict(
                database.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
            )
            for index in [each for each, sql in tables.items() if "fts5" in sql.lower()]:
                del tables[index], tables[f"{index}_data"], tables[f"{index}_idx"]
                words = f"temp.{index}_words"
                database.execute(
                    f"CREATE VIRTUAL TABLE {words} USING fts5vocab(main, {index}, instance)"
                )
                tables[words] = ""
            for table in tables.keys() - {"schema_migration"}:
                found[f"{name}.{table}"] = database.execute(f"SELECT * FROM {table}").fetchall()
    return found


def files_that_hold(world, text):
    needle = text.lower().encode()
    return [name for name, data in tree(world.data).items() if needle in (data or b"").lower()]


def snapshot(world, *only):
    """Returns a function that puts ax's folder and the repositories back as they are now."""
    store = Path(tempfile.mkdtemp(dir=world.root))
    folders = {each: store / each.name for each in only or (world.data, world.home / "code")}
    for live, kept in folders.items():
        shutil.copytree(live, kept)

    def restore():
        for live, kept in folders.items():
            shutil.rmtree(live)
            shutil.copytree(kept, live)

    return restore
