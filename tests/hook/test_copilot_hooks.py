"""Copilot CLI's hook file, payloads and replies."""

import json
import subprocess

import pytest

from ax_tui.fixes.experiments.exposure import Exposure
from ax_tui.store.ledger.models import Experiment
from tests.support.copilot import Copilot
from tests.support.transcripts import day
from tests.support.world import tree

ERROR = "zsh: command not found: pytest"


@pytest.fixture
def hook(world):
    (world.home / ".copilot").mkdir()
    world.json("install", "--yes")
    events = json.loads((world.home / ".copilot/hooks/ax.json").read_text())["hooks"]

    def run(event, payload):
        command = ["sh", "-c", events[event][0]["bash"]]
        done = subprocess.run(
            command, input=json.dumps(payload).encode(), capture_output=True, check=True
        )
        return json.loads(done.stdout or "{}")

    with world.no_worker():
        yield run
    assert not (world.data / "faults.log").exists()


def probe(world):
    checks = json.loads(world.run("doctor", "--json").out)["checks"]
    return next(each["detail"] for each in checks if each["name"] == "copilot hooks")


@pytest.mark.parametrize("scope", ["user", "project"])
def test_install_doctor_and_uninstall(world, here, scope):
    folder = world.home / ".copilot"
    folder.mkdir()
    options = ("--scope", scope, "--client", "copilot", "--yes")
    world.json("install", *options)
    assert probe(world).startswith("Registered in")
    file = (folder if scope == "user" else here / ".github") / "hooks/ax.json"
    assert json.loads(file.read_text())["version"] == 1
    world.json("uninstall", "--scope", scope, "--yes")
    assert not any([*tree(folder).values(), *tree(here).values()])
    assert probe(world).startswith("Not installed")


def test_uninstall_keeps_a_hook_that_was_added_to_the_file(world, hook):
    file, mine = world.home / ".copilot/hooks/ax.json", {"type": "command", "bash": "true"}
    values = json.loads(file.read_text())
    values["hooks"]["agentStop"].append(mine)
    file.write_text(json.dumps(values))
    world.json("uninstall", "--yes")
    assert json.loads(file.read_text()) == {"version": 1, "hooks": {"agentStop": [mine]}}


def test_the_doctor_names_the_setting_that_switches_them_off(world, hook):
    (world.home / ".copilot/settings.json").write_text('// Mine\n{"disableAllHooks": true}')
    assert "switched off by `disableAllHooks`" in probe(world)


@pytest.mark.parametrize("arguments", [{"command": "pytest"}, '{"command": "pytest"}'])
def test_a_guard_denies_once_though_it_hears_the_call_twice(world, repo, hook, arguments):
    world.accept(world.proposed(repo), "hook")
    session = Copilot(repo)
    call = session.payload(toolName="bash", toolArgs=arguments)
    assert hook("preToolUse", call)["permissionDecision"] == "deny"
    assert hook("preToolUse", call) == {}
    assert hook("preToolUse", session.payload(toolName="bash", toolArgs=arguments)) == {}


@pytest.mark.parametrize(("exit_code", "is_hinted"), [(127, True), (0, False)])
def test_the_exit_code_decides_on_a_hint(world, repo, hook, exit_code, is_hinted):
    world.accept(world.proposed(repo), "hint")
    result = {"textResultForLlm": f"{ERROR}\n<shellId: 0 completed with exit code {exit_code}>"}
    call = Copilot(repo).payload(toolName="bash", toolArgs={"command": "pytest"}, toolResult=result)
    assert ("[ax hint" in hook("postToolUse", call).get("additionalContext", "")) == is_hinted


def test_a_resume_is_told_its_lessons_again_and_once(world, repo, hook):
    world.accept(world.proposed(repo), "hook")
    session = Copilot(repo)
    for source in ("new", "resume"):
        start = session.payload(source=source)
        assert "uv run pytest" in hook("sessionStart", start)["additionalContext"]
        assert hook("sessionStart", start) == {}


def test_running_claude_s_hooks_is_no_sign_that_they_fire_in_claude(world, repo, hook):
    world.hook("PreToolUse", {}, COPILOT_PROJECT_DIR=str(repo), CLAUDE_PROJECT_DIR=str(repo))
    assert not list(world.data.glob("fired/*"))
    world.hook("PreToolUse", {}, CLAUDE_PROJECT_DIR=str(repo))
    assert [each.name for each in world.data.glob("fired/*")] == ["claude-PreToolUse"]


def test_a_trial_counts_each_session_in_the_half_that_the_hook_put_it(world, repo, hook):
    world.accept(world.proposed(repo), "guidance", "--trial")
    told = {}
    for number in range(11, 19):
        world.set_day(number)
        session = Copilot(repo, day(number))
        told[session.id] = bool(hook("sessionStart", session.payload(source="new")))
        session.prompt("Test it").run("uv run pytest", "3 passed")
    world.set_day(20)
    world.ingest()
    exposure = Exposure(Experiment.get(), [])
    assert all(map(exposure.counts, told))
    assert {each: not exposure.is_withheld(exposure.members[each].family) for each in told} == told
