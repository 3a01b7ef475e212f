"""A hint reaches the model's next request, beside the error and nowhere else."""

import pytest

from ax_tui.store.database import ledger
from tests.e2e.clients import CLIENTS, delegate, headless, install, requests, shell
from tests.e2e.rig.mock_model import Step
from tests.support.transcripts import Claude, day


def accept_all(world, rig, form, *tools):
    install(world, "derived")
    for number in range(2):
        for tool in tools:
            session = Claude(rig.repo, day(number)).run(tool, f"sh: {tool}: not found", 127)
            session.run(f"npx {tool}")
    for proposal in world.proposals():
        world.accept(proposal["sig"], form)


def hints(rig, trigger, tool):
    return [request.count(f"] Run `npx {tool}`") for request in requests(rig, trigger)]


@pytest.mark.parametrize("client", CLIENTS)
def test_each_agent_is_told_once_at_the_error_and_not_at_a_quotation(world, rig, client):
    accept_all(world, rig, "hint", "alpha", "bravo")
    (rig.repo / "notes.md").write_text("bash: alpha: command not found\n")
    rig.mock.script |= {
        "Build it": [
            *(shell(client, line) for line in ("cat notes.md", "alpha", "alpha -v")),
            shell(client, "bravo 2>&1 | tail -3"),
            *delegate(client, "Audit the cart"),
            Step("Done."),
        ],
        "Audit the cart": [shell(client, "alpha"), Step("Fine.")],
    }
    headless(rig, client, "Build it")
    assert "npx alpha" not in requests(rig, "Build it")[0]
    assert hints(rig, "Build it", "alpha")[:5] == [0, 0, 1, 1, 1]
    assert hints(rig, "Build it", "bravo")[:5] == [0, 0, 0, 0, 1]
    before, after = hints(rig, "Audit the cart", "alpha")[:2]
    assert after == before + 1
    world.wait_for_worker()
    assert ledger.column("SELECT way FROM delivery") == ["hint"] * 3
    assert ledger.value("SELECT count(DISTINCT session) FROM delivery") == 2


@pytest.mark.parametrize("client", CLIENTS)
def test_a_guard_s_denial_brings_no_hint_but_the_error_after_it_does(world, rig, client):
    accept_all(world, rig, "hook", "alpha")
    rig.mock.script["Build it"] = [shell(client, "alpha"), shell(client, "alpha"), Step("Done.")]
    headless(rig, client, "Build it")
    marks = [("[ax guard" in each, "[ax hint" in each) for each in requests(rig, "Build it")]
    assert marks == [(False, False), (True, False), (True, True)]
