"""In agent mode, a client is shown only its own sessions unless the user names it."""

import pytest

from tests.support.models import fake_claude
from tests.support.pi import Pi
from tests.support.transcripts import Claude, Codex, day

NO_ANSWER = "print(json.dumps({'structured_output': {}}))"
AGENTS = pytest.mark.parametrize(("agent", "is_own"), [(Claude, True), (Codex, False), (Pi, False)])


@pytest.fixture
def was_asked(world):
    calls = fake_claude(world, NO_ANSWER)
    world.json("config", "retros.mode", "agent")
    with world.no_worker():
        yield lambda: any(each["stdin"] for each in calls())


def stumble(world, repo, agent):
    for number, each in enumerate((Claude, Claude, agent)):
        session = each(repo, day(number)).prompt(f"Run the tests, round {number}.")
        session.run("pytest", "bash: pytest: command not found", 127).run("uv run pytest", "ok")
    world.ingest()
    return session


@AGENTS
def test_a_flag_goes_only_to_the_client_of_its_session(world, here, was_asked, agent, is_own):
    session = stumble(world, here, agent)
    world.json("flag", "Fix: Use `uv run pytest`.", "--session", session.id)
    assert was_asked() == is_own


def test_a_flag_by_an_unknown_agent_goes_to_no_client(world, here, was_asked):
    world.json("flag", "Fix: Use `uv run pytest`.")
    assert not was_asked()


@AGENTS
@pytest.mark.parametrize("setting", ["models.retro", "models.student"])
def test_mixed_history_goes_only_to_a_chosen_model(world, here, was_asked, agent, is_own, setting):
    stumble(world, here, agent)
    rewording = ("improve", "redraft", world.proposals()[0]["sig"])
    command = rewording if setting == "models.retro" else ("advisor", "ask", "How to run pytest?")
    result = world.run(*command)
    told = " ".join((result.out + result.err).split())
    assert (was_asked(), f"ax config {setting}" in told) == (is_own, not is_own)
    world.json("config", setting, "claude")
    world.run(*command)
    assert was_asked()
