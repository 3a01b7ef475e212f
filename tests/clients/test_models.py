"""Agent mode and the model back ends. The models are scripted, so this proves only the plumbing."""

import json
import os
import subprocess
import time

import pytest

from ax_tui.lessons.retros.digest import MAX_CHARACTERS
from ax_tui.lessons.retros.jobs import write_next_retro
from ax_tui.store.database import ledger
from tests.support.models import fake_claude
from tests.support.transcripts import Claude, day, suite_run

SHOP = "/srv/shop"
RETRO = {"tried": ["a"], "worked": [], "failed": [], "next": ["b"]}
ANSWERS = f"print(json.dumps({{'structured_output': {RETRO}}}))"


@pytest.fixture(autouse=True)
def agent_mode(world):
    world.json("install", "--retro", "agent", "--yes")
    with world.no_worker():
        yield


@pytest.fixture
def model(world, server):
    server.reply = json.dumps(RETRO)
    world.json("config", "models.retro", f"{server.url}#tiny")
    return server


def ended(world, session, event="SessionEnd", **env):
    world.hook(event, session.payload(agent_id=session.id), **env)
    return session


def work(world):
    """What the worker does, in this process."""
    world.ingest()
    while write_next_retro():
        pass


def test_only_a_session_with_work_or_friction_that_ended_since_gets_a_call(world, model):
    before, chat = suite_run(SHOP), ended(world, Claude(SHOP).prompt("Hi").say("Hello"))
    worked = ended(world, suite_run(SHOP))
    work(world)
    assert [world.retro(each)["author"] for each in (before, chat, worked)] == [
        "derived",
        "derived",
        "agent",
    ]
    ended(world, worked)
    work(world)
    assert [each["model"] for each in model.requests] == ["tiny"]
    assert ledger.rows(
        "SELECT input_tokens, output_tokens, problem FROM model_call"
    ).fetchall() == [(700, 30, None)]


def test_an_idle_session_is_swept_and_a_resumed_one_is_written_again(world, model):
    session = ended(world, suite_run(SHOP), "Stop")
    work(world)
    assert model.requests == []
    world.set_day(10.03)
    work(world)
    assert len(model.requests) == 1
    session.at, model.reply = day(10.04), json.dumps(RETRO | {"next": ["newer"]})
    ended(world, session.edit("cart.py"))
    work(world)
    assert world.retro(session)["next"] == ["newer"]


def test_the_digest_is_bounded_redacted_and_keeps_the_friction(world, model):
    session = Claude(SHOP).prompt("Use PASSWORD=swordfish99")
    for number in range(600):
        session.run("jest", "sh: jest: not found", 127) if number == 300 else session.say(
            f"{number} " * 60
        )
    ended(world, session)
    work(world)
    (prompt,) = model.prompts
    assert len(prompt) < MAX_CHARACTERS + 1000
    assert ("swordfish" in prompt, "`jest` was not found" in prompt) == (False, True)


def test_a_model_that_answers_junk_is_backed_off_from_and_capped(world, model):
    model.reply = '{"next": 7}'
    world.json("config", "models.daily_calls", "5")
    sessions = [ended(world, suite_run(SHOP)) for _ in range(10)]
    work(world)
    assert len(model.requests) == 3
    for hour in range(1, 9):
        world.set_day(10 + hour / 24)
        work(world)
    assert ledger.rows("SELECT count(*), sum(input_tokens) FROM model_call").fetchall() == [
        (5, 3500)
    ]
    assert {world.retro(each)["author"] for each in sessions} == {"derived"}
    assert "not usable" in world.run("doctor").out.replace("\n", "").replace("  ", "")


def test_tokens_are_reserved_before_the_call_and_the_job_waits_for_tomorrow(world, model):
    world.json("config", "models.daily_input_tokens", "900")
    for _ in range(2):
        ended(world, suite_run(SHOP))
    work(world)
    assert len(model.requests) == 1
    world.set_day(11)
    work(world)
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(503, "HTTP 503"), ("Sorry", "no JSON"), (lambda _: time.sleep(3) or "", "failed")],
)
def test_a_failure_names_its_cause_and_leaves_the_derived_retro(world, server, reply, cause):
    world.json("config", "models.timeout_seconds", "1")
    session, server.reply = suite_run(SHOP), reply
    server.handle_error = lambda *args: None
    result = world.run("retro", "write", session.id, "--model", server.url)
    assert (result.code, cause in result.err, world.retro(session)["author"]) == (
        1,
        True,
        "derived",
    )


def test_a_fork_uses_its_own_profile_and_a_sub_agent_gets_a_digest(world):
    calls = fake_claude(world, ANSWERS)
    parent = suite_run(SHOP)
    child = parent.subagent().edit("a.py")
    other = world.root / "work-profile"
    os.environ |= {"ANTHROPIC_API_KEY": "of-the-default-profile", "CLAUDECODE": "1"}
    ended(world, child, "SubagentStop")
    ended(world, parent, CLAUDE_CONFIG_DIR=str(other))
    work(world)
    fork, digest = calls()
    assert f"--resume={parent.id}" in fork["argv"]
    assert (fork["env"]["CLAUDE_CONFIG_DIR"], "ANTHROPIC_API_KEY" in fork["env"]) == (
        str(other),
        False,
    )
    assert ("<digest>" in digest["stdin"], "CLAUDE_CONFIG_DIR" in digest["env"]) == (True, False)
    assert all(
        each["env"]["AX_DISABLE"] == "1" and "CLAUDECODE" not in each["env"] for each in calls()
    )


def test_a_fork_that_fails_or_is_too_large_gives_way_to_a_digest(world):
    calls = fake_claude(
        world, f"'--fork-session' in sys.argv and sys.exit('No conversation found')\n{ANSWERS}"
    )
    first = ended(world, suite_run(SHOP))
    work(world)
    world.json("config", "retros.max_fork_tokens", "5")
    second = ended(world, suite_run(SHOP))
    work(world)
    assert ["<digest>" in each["stdin"] for each in calls()] == [False, True, True]
    assert [world.retro(each)["author"] for each in (first, second)] == ["agent"] * 2


def test_a_hung_model_leaves_no_child_behind(world):
    pids = world.root / "pids"
    fake_claude(
        world,
        f"print(os.getpid(), subprocess.Popen(['sleep', '60']).pid, file=open({str(pids)!r}, 'a'), flush=True)"
        "\ntime.sleep(60)",
    )
    world.json("config", "models.timeout_seconds", "1")
    result = world.run("retro", "write", suite_run(SHOP).id, "--model", "claude:haiku")
    assert "no answer within 1 seconds" in result.err
    states = subprocess.run(
        ["ps", "-o", "stat=", "-p", ",".join(pids.read_text().split())],
        capture_output=True,
        text=True,
    )
    assert [state for state in states.stdout.split() if not state.startswith("Z")] == []


def test_a_session_is_never_sent_to_another_provider(world):
    calls = fake_claude(world, ANSWERS)
    ended(world, suite_run(SHOP), ANTHROPIC_BASE_URL="http://private.example")
    work(world)
    assert calls() == []
    os.environ["ANTHROPIC_BASE_URL"] = "http://private.example"
    work(world)
    assert len(calls()) == 1


def test_a_job_outlasts_a_broken_config_and_one_failure(world, model):
    session, config = ended(world, suite_run(SHOP)), world.data / "config.toml"
    world.ingest()
    good = config.read_text()
    config.write_text(good + "oops")
    work(world)
    config.write_text(good)
    model.reply = 503
    work(world)
    model.reply = json.dumps(RETRO)
    world.set_day(10.1)
    work(world)
    assert (len(model.requests), world.retro(session)["author"]) == (2, "agent")


def test_a_person_s_retro_is_not_written_over(world, model):
    session = suite_run(SHOP)
    world.json("retro", "--session", session.id, "--author", "user", stdin='{"tried": "Mine"}')
    session.at = day(10.1)
    ended(world, session.edit("a.py"))
    work(world)
    assert (model.requests, world.retro(session)["tried"]) == ([], ["Mine"])
