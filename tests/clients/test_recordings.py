"""What the real clients wrote, against the counts of the script that drove them."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

RECORDINGS = Path(__file__).parents[1] / "fixtures/recordings"
EXPECTED = json.loads((RECORDINGS / "expected.json").read_text())
COUNTS = ("parent", "prompts", "tool_calls", "failed_calls", "rejections", "interrupts")


def copy_recordings(home):
    for client in ("claude", "codex"):
        shutil.copytree(RECORDINGS / client, home / f".{client}", dirs_exist_ok=True)
    return sorted(path for path in home.rglob("*.jsonl") if path.name != "session_index.jsonl")


def assert_ground_truth(found):
    assert set(found) == {truth["id"] for truth in EXPECTED}
    for truth in EXPECTED:
        session = found[truth["id"]]
        assert {k: session[k] for k in COUNTS} == {k: truth[k] for k in COUNTS}, truth["scenario"]
        assert session["tokens"]["output"] == truth["output_tokens"], truth["scenario"]


@pytest.mark.parametrize("direction", [1, -1])
def test_counts_match_in_either_reading_order(world, direction):
    for age, path in enumerate(copy_recordings(world.home)[::direction]):
        os.utime(path, (1e9 + age,) * 2)
    assert_ground_truth(world.sessions())


@settings(max_examples=6)
@given(st.randoms(use_true_random=False))
def test_any_split_reads_like_the_whole(world, random):
    shutil.rmtree(world.data, ignore_errors=True)
    whole = {path: path.read_bytes() for path in copy_recordings(world.home)}
    for path, data in whole.items():
        path.write_bytes(data[: random.randrange(len(data))])
    world.ingest()
    for path, data in whole.items():
        path.write_bytes(data)
    assert_ground_truth(world.sessions())


def test_a_name_that_the_person_gave_is_the_title(world):
    copy_recordings(world.home)
    named = [each["client"] for each in world.sessions().values() if each["title"] == "cart-chat"]
    assert set(named) == {"claude", "codex"}
