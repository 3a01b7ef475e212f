"""`ax retro` finds the session of each further agent that runs it."""

import sys

import pytest

from tests.e2e.rig.mock_model import Step
from tests.e2e.rig.other_clients import OTHERS
from tests.e2e.test_copilot import delegate


def filing(rig, agent):
    (rig.repo / "retro.json").write_text('{"next": ["Use ls"]}')
    (rig.repo / "ax").write_text(f'exec {sys.executable} -m ax_tui "$@" <retro.json >said 2>&1\n')
    return [agent.shell("sh ax retro"), Step("Done.")]


def saved(world, rig, session):
    assert "Saved" in (rig.repo / "said").read_text()
    return world.json("retro", "show", session["id"])["next"]


@pytest.mark.parametrize("name", OTHERS)
def test_in_a_session(world, rig, other, name):
    agent = other(name)
    rig.mock.script["Build it"] = filing(rig, agent)
    agent.ask("Build it")
    (session,) = world.sessions().values()
    assert saved(world, rig, session) == ["Use ls"]


def test_in_a_sub_agent_of_copilot(world, rig, other):
    agent = other("copilot")
    rig.mock.script |= {
        "Build it": [delegate("Audit the cart"), Step("Done.")],
        "Audit the cart": filing(rig, agent),
    }
    agent.ask("Build it")
    (session,) = (each for each in world.sessions().values() if each["parent"])
    assert saved(world, rig, session) == ["Use ls"]
