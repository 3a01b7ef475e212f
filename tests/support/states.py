"""All that a user can see of ax's state, for comparing two runs."""

import shutil

from tests.support.world import tree


def seen_by_a_user(world):
    world.ingest()
    proposals = world.proposals("all")
    sessions = world.sessions()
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


def files_that_hold(world, text):
    needle = text.lower().encode()
    return [name for name, data in tree(world.data).items() if needle in (data or b"").lower()]


def snapshot(world):
    """Returns a function that puts ax's folder and the repositories back as they are now."""
    folders = {each: world.root / "kept" / each.name for each in (world.data, world.home / "code")}
    for live, kept in folders.items():
        shutil.copytree(live, kept)

    def restore():
        for live, kept in folders.items():
            shutil.rmtree(live)
            shutil.copytree(kept, live)

    return restore
