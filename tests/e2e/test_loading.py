"""What ax expects each client to load is what reaches the model."""

import pytest

from ax_tui.store.database import ledger
from tests.e2e.clients import CLIENTS, headless, install, requests, shell
from tests.e2e.rig.mock_model import Step
from tests.support.layouts import LAYOUTS
from tests.support.transcripts import Codex, day, suite_run


def first_request(rig, client):
    rig.mock.script[f"Build it, {client}"] = [Step("Done.")]
    headless(rig, client, f"Build it, {client}")
    return requests(rig, f"Build it, {client}")[0]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_lesson_arrives_once_and_hides_nothing(world, rig, layout):
    folder = layout.build(rig.home, rig.repo)
    install(world, "derived")
    for number in range(3):
        suite_run(folder, day(number))
    world.accept(world.proposals()[0]["sig"], "guidance")
    rig.repo = folder
    sent = first_request(rig, layout.client)
    assert layout.marks_in(sent) == layout.loaded
    assert sent.count("Run `uv run pytest`") == 1
    world.wait_for_worker()
    way = "hook" if "accepted by the user in ax" in sent else "file"
    assert ledger.column("SELECT way FROM delivery") == [way]


def test_advice_on_codex_s_sandbox_reaches_only_codex(world, rig):
    install(world, "derived")
    for number in range(3):
        session = Codex(rig.repo, day(number))
        session.run("git fetch", "fatal: Could not resolve host: example.com", 128)
        session.run("git fetch", "done", sandbox_permissions="require_escalated")
    world.accept(world.proposals()[0]["sig"], "guidance", "--repo", rig.repo)
    told = [first_request(rig, each).count("run `git fetch` outside") for each in CLIENTS]
    assert told == [0, 1]


@pytest.mark.parametrize("is_the_app", [True, False])
def test_an_app_s_session_is_asked_for_a_retro_but_not_a_script_that_it_starts(
    world, rig, is_the_app
):
    install(world, "inline")
    rig.env["CLAUDE_CODE_ENTRYPOINT"] = "claude-desktop"
    rig.mock.script |= {
        "Build it": [shell("claude", "nosuchtool"), shell("claude", "true"), Step("Built.")],
        "ax asks for a short retro": [Step("{}")],
    }
    if is_the_app:
        streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
        prompt = '{"type": "user", "message": {"role": "user", "content": "Build it"}}\n'
        rig.run("claude", *streams, stdin=prompt)
    else:
        assert headless(rig, "claude", "Build it") == "Built."
    assert bool(requests(rig, "ax asks for a short retro")) == is_the_app
