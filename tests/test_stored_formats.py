"""What a release stored must open, whole, in every later one. Add a folder for each new format."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.world import tree

RELEASES = sorted((Path(__file__).parent / "fixtures/stored").iterdir())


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
