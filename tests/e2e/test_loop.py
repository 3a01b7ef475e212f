"""The whole loop, and a trial's arms, with the real clients. The model is scripted."""

import pytest

from ax_tui.core import clock
from ax_tui.core.times import iso
from tests.e2e.clients import CLIENTS, delegate, headless, install, requests, shell
from tests.e2e.rig.mock_model import Step
from tests.support.transcripts import Claude, day

FIX = "Run `python3 -m"


@pytest.mark.parametrize("client", CLIENTS)
def test_from_a_repeated_failure_to_a_verdict(world, rig, client, monkeypatch):
    install(world, "derived")
    (rig.repo / "stocktake.py").write_text("print('12 items')")
    right = [shell(client, "python3 -m stocktake --all"), Step("Done.")]
    for number in range(6):
        rig.mock.script[f"Early task {number}."] = [shell(client, "stocktake --all"), *right]
        headless(rig, client, f"Early task {number}.")
    world.wait_for_worker()
    (proposal,) = [each for each in world.proposals() if FIX in each["text"]]
    world.accept(proposal["sig"], "guidance")
    for number in range(10):
        rig.mock.script[f"Later task {number}."] = right
        headless(rig, client, f"Later task {number}.")
        assert FIX in requests(rig, f"Later task {number}.")[0]
    world.wait_for_worker()
    monkeypatch.setenv("AX_NOW", iso(clock.now() + 8 * clock.DAY))
    world.ingest()
    found = world.json("improve", "verdict", proposal["sig"])
    assert (found["baseline"]["mistakes"], found["addressed"]) == (6, 10)
    assert found["suggested"] == "adopted"


@pytest.mark.parametrize("client", CLIENTS)
def test_a_sub_agent_is_in_its_session_s_arm(world, rig, client):
    install(world, "derived")
    for number in range(2):
        Claude(rig.repo, day(number)).run("jest", "sh: jest: not found", 127).run("npx jest")
    sig = world.proposals()[0]["sig"]
    world.accept(sig, "guidance", "--trial")
    arms = []
    while len(set(arms)) < 2:
        assert len(arms) < 20, "every session fell in one arm"
        task, errand = f"Task {len(arms)}.", f"Errand {len(arms)}."
        steps = [shell(client, "jest"), *delegate(client, errand)]
        rig.mock.script |= {task: [*steps, Step("Done.")], errand: [Step("Fine.")]}
        headless(rig, client, task)
        arms.append("Run `npx jest`" in requests(rig, task)[0])
        assert ("Run `npx jest`" in requests(rig, errand)[0]) == arms[-1]
    world.wait_for_worker()
    world.ingest()
    found = world.json("improve", "verdict", sig)
    assert found["opportunities"] == arms.count(True)
    assert found["control"]["opportunities"] == arms.count(False)
