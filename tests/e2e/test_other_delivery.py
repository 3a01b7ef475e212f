"""An accepted line and skill reach the requests of Pi, Copilot CLI, OpenCode and Gemini CLI."""

import pytest

from tests.e2e.clients import requests
from tests.e2e.rig.mock_model import Step
from tests.e2e.rig.other_clients import OTHERS
from tests.support.agents import OTHER_LAYOUTS, proposed_by

LINE = "Run `uv run pytest`"


def first_request(rig, agent):
    rig.mock.script["Build it"] = [Step("Done.")]
    agent.ask("Build it")
    return requests(rig, "Build it")[0]


@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize("name", OTHERS)
def test_a_line_a_skill_and_the_shipped_skills_arrive(world, rig, other, name, scope, monkeypatch):
    agent = other(name)
    world.accept(proposed_by(world, rig.repo, name), "guidance", "--scope", scope)
    monkeypatch.chdir(rig.repo)
    sig = world.json("lessons", "add", "Never run `make clean`")["sig"]
    (skill, *_) = world.accept(sig, "skill", "--scope", scope)
    world.json("install", "--retro", "derived", "--yes")
    sent = first_request(rig, agent)
    assert sent.count(LINE) == 1
    assert skill.split("/")[-2] in sent
    assert "ax-extract-workflow" in sent
    assert "accepted by the user in ax" not in sent


@pytest.mark.parametrize("layout", OTHER_LAYOUTS.values(), ids=OTHER_LAYOUTS)
def test_a_lesson_arrives_once_and_hides_nothing(world, rig, other, layout):
    agent = other(layout.client)
    folder = layout.build(rig.home, rig.repo)
    world.accept(proposed_by(world, folder, layout.client), "guidance")
    rig.repo = folder
    sent = first_request(rig, agent)
    assert (layout.marks_in(sent), sent.count(LINE)) == (layout.loaded, 1)


def test_copilot_gets_a_lesson_once_beside_claude_and_codex(world, rig, other):
    agent = other("copilot")
    rig.write("shop/AGENTS.md", "Be brief.\n")
    rig.write("shop/CLAUDE.md", "Be kind.\n")
    world.accept(proposed_by(world, rig.repo, "claude", "codex", "copilot"), "guidance")
    assert first_request(rig, agent).count(LINE) == 1
