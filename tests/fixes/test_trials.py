"""A lesson given to a random half of sessions."""

import pytest

from ax_tui.hook.trials import is_withheld
from tests.support.experiments import accepted, follow_up, verdict
from tests.support.transcripts import Claude, Codex, day
from tests.support.world import tree


@pytest.fixture
def sig(world, repo, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda size: "5eed")
    world.json("install", "--yes")
    with world.no_worker():
        made = accepted(world, repo, "guidance", "--trial")
        world.set_day(11)
        yield made


def told(world, session, event="SessionStart", client="claude", **more):
    return world.hook(event, session.payload(**more), client).get("additionalContext", "")


def one_in_each_arm(repo, client):
    made = [client(repo, day(11)).prompt("Hello") for _ in range(12)]
    return {is_withheld("5eed", each.id): each for each in made}.items()


def test_the_coin_is_fair_and_differs_between_trials():
    tosses = [(is_withheld("a", str(n)), is_withheld("b", str(n))) for n in range(4000)]
    assert all(900 < tosses.count(pair) < 1100 for pair in set(tosses))
    assert len(set(tosses)) == 4


def test_an_adopted_trial_leads_to_the_permanent_fix(world, repo, sig):
    given = 0
    for number in range(30):
        session = Claude(repo, day(11 + number / 50)).prompt("Hello")
        if "uv run pytest" in told(world, session, source="startup"):
            given += 1
        else:
            session.run("pytest", "zsh: command not found: pytest", 127)
        session.run("uv run pytest")
    found = verdict(world, sig, 18)
    assert (found["suggested"], found["proof"], tree(repo)) == ("adopted", "randomised", {})
    assert (found["addressed"], found["control"]["mistakes"]) == (given, 30 - given)
    keep = follow_up(world)
    world.json("improve", "accept", keep["sig"], "--yes")
    assert (keep["purpose"], "uv run" in (repo / "AGENTS.md").read_text()) == ("keep", True)
    assert verdict(world, sig, 18)["closed_at"]


def test_a_session_that_no_hook_assigned_is_in_neither_arm(world, repo, sig):
    Claude(repo, day(12)).run("uv run pytest")
    found = verdict(world, sig, 18)
    assert (found["opportunities"], found["control"]["opportunities"]) == (0, 0)


def test_sub_agents_resumes_and_forks_of_claude_code_stay_in_the_arm(world, repo, sig):
    for withheld, session in one_in_each_arm(repo, Claude):
        text = told(world, session, source="startup")
        assert bool(text) != withheld
        session.row("attachment", attachment={"type": "hook_additional_context", "content": [text]})
        assert told(world, session, "SubagentStart", agent_id=f"a{withheld}") == text
        assert told(world, session, source="resume") == ""
        assert told(world, session, source="compact") == text
        for number in range(4):
            fork = session.fork()
            assert told(world, fork, source="fork") == ""
            assert told(world, fork, "SubagentStart", agent_id=f"b{withheld}{number}") == text


def test_forks_of_codex_stay_in_the_arm(world, repo, sig):
    for withheld, session in one_in_each_arm(repo, Codex):
        text = told(world, session, client="codex", source="startup")
        assert bool(text) != withheld
        for _ in range(4):
            session = Codex(repo, day(12), forked_from_id=session.id)
            told(world, session, client="codex", source="fork")
            assert told(world, session, client="codex", source="compact") == text


def test_a_safety_rule_cannot_be_put_on_trial(world, repo):
    Claude(repo).run("ls").prompt("Never push straight to the main branch")
    result = world.run("improve", "accept", follow_up(world)["sig"], "--trial", "--yes")
    assert (result.code, "safety rule" in result.err) == (1, True)
