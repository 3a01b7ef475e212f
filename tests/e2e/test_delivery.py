"""Each form of an accepted lesson reaches the model's next request."""

import pytest

from ax_tui.store.database import ledger
from tests.e2e.clients import CLIENTS, delegate, headless, install, requests, shell
from tests.e2e.rig.mock_model import Step
from tests.support.transcripts import Claude, day

FORMS = {"alpha": "skill", "bravo": "guidance", "charlie": "hook"}


@pytest.mark.parametrize("client", CLIENTS)
def test_skill_guidance_primed_lesson_and_guard(world, rig, client):
    install(world, "derived")
    for number in range(2):
        for tool in FORMS:
            Claude(rig.repo, day(number)).run(tool, f"sh: {tool}: not found", 127).run(
                f"npx {tool}"
            )
    for proposal in world.proposals():
        world.accept(
            proposal["sig"], next(form for tool, form in FORMS.items() if tool in proposal["title"])
        )
    mistake = shell(client, "touch ran; charlie")
    rig.mock.script |= {
        "Build it": [
            mistake,
            shell(client, "ls ran"),
            mistake,
            *delegate(client, "Audit the cart"),
            Step("Done."),
        ],
        "Audit the cart": [Step("Fine.")],
    }
    headless(rig, client, "Build it")
    first, after_denial, after_looking = requests(rig, "Build it")[:3]
    assert "when-running-alpha-" in first
    assert "ax-extract-workflow" in first
    assert [first.count(f"Run `npx {tool}`") for tool in FORMS] == [0, 1, 1]
    assert "[ax guard" not in first
    assert "] Run `npx charlie`" in after_denial
    assert "No such file" in after_looking
    assert (rig.repo / "ran").exists()
    assert requests(rig, "Audit the cart")[0].count("- Run `npx charlie`") == 1
    world.wait_for_worker()
    ways = sorted(ledger.column("SELECT way FROM delivery"))
    assert ways == ["file"] * 4 + ["hint"] + ["hook"] * 2  # The repeated call met its error.


@pytest.mark.parametrize("client", CLIENTS)
def test_a_session_knows_the_manual_s_lessons_once(world, rig, client, monkeypatch):
    install(world, "derived")
    monkeypatch.chdir(rig.repo)
    world.accept(world.json("lessons", "add", "Never run `make clean`")["sig"], "hook")
    world.json("init", "--yes")
    rig.mock.script["Build it"] = [Step("Done.")]
    headless(rig, client, "Build it")
    first = requests(rig, "Build it")[0]
    assert (first.count("Never run `make clean`"), ".ax/MANUAL.md" in first) == (1, True)
