"""A lesson's line, given beside the result of a call that met its error."""

import pytest

from tests.support.transcripts import Claude
from tests.support.world import tree


@pytest.fixture(autouse=True)
def installed(world):
    world.json("install", "--yes")
    with world.no_worker():
        yield


def test_as_the_only_form_it_writes_no_file_and_is_not_primed(world, repo):
    assert world.accept(world.proposed(repo), "hint") == [str(world.data / "hints.json")]
    assert tree(repo) == {}
    assert world.hook("SessionStart", Claude(repo).payload()) == {}


def test_a_lesson_that_knows_no_error_cannot_be_one(world, repo, monkeypatch):
    monkeypatch.chdir(repo)
    sig = world.json("lessons", "add", "Never run `make clean`")["sig"]
    refused = world.run("improve", "accept", sig, "--form", "hint", "--yes")
    assert "cannot be a hint: the lesson knows no error" in refused.err
    world.accept(sig, "guidance")
    assert not (world.data / "hints.json").exists()
