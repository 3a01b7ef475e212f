"""Grouping by meaning, with the real model. It is skipped where the model cannot be downloaded."""

import os
import sys

import pytest

from tests.support.transcripts import Claude, day

# Read at import, before each test is given an empty environment.
_NETWORK = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "SSL_CERT_")) or name.lower().endswith(("_proxy", "_ca_bundle"))
}


def test_paraphrases_merge_by_meaning_and_opposites_do_not(world, repo):
    pytest.importorskip("onnxruntime")
    for number, rule in enumerate(
        [
            "Always keep commit messages short and to the point.",
            "Always write brief, concise commit messages.",
            "Never write brief, concise commit messages.",
        ]
    ):
        Claude(repo, day(number)).prompt("Fix the cart").edit("cart.py").prompt(rule).say("Noted.")
    assert [each["sessions"] for each in world.proposals()] == [1, 1, 1]
    _, error = (switch := world.spawn("semantic", "on", env=os.environ | _NETWORK)).communicate()
    if b"Could not download" in error:
        pytest.skip("the model hub cannot be reached")
    assert switch.returncode == 0, error
    assert sorted(each["sessions"] for each in world.proposals()) == [1, 2]


def test_without_the_extra_it_says_how_to_install_it(world, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    result = world.run("semantic", "on")
    assert result.code == 1
    assert "pip install '.[semantic]'" in result.err
    assert "uv tool install --force '.[semantic]'" in result.err
