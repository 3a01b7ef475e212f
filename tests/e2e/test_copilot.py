"""The real Copilot CLI is read back, and hears from each hook once."""

import json

import pytest

from ax_tui.store.database import ledger
from tests.e2e.clients import requests
from tests.e2e.rig.mock_model import Call, Step
from tests.e2e.test_hints import accept_all, hints

HEADING = "Lessons from earlier sessions"
RETRO = {"tried": ["Built it"], "worked": [], "failed": [], "next": ["Use ls"]}


@pytest.fixture
def copilot(other):
    return other("copilot")


def delegate(task):
    arguments = {"name": "look", "description": "Look", "agent_type": "general-purpose"}
    return Step(calls=[Call("task", {**arguments, "prompt": task, "mode": "sync"})])


def own_sessions(world):
    return [each for each in world.sessions().values() if each["client"] == "copilot"]


def test_nothing_fires_twice_beside_the_project_s_hooks_and_claude_s(world, rig, copilot):
    accept_all(world, rig, "hook", "alpha")
    world.json("install", "--scope", "project", "--repo", rig.repo, "--yes")
    rig.env["COPILOT_ALLOW_ALL"] = "true"  # It trusts the folder, and so runs the project's hooks.
    alpha = copilot.shell("alpha")
    rig.mock.script |= {
        "Build it": [alpha, alpha, alpha, delegate("Audit the cart"), Step("Done.")],
        "Audit the cart": [alpha, alpha, Step("Fine.")],
        "Once more": [Step("Done again.")],
    }
    copilot.ask("Build it")
    told = {
        prompt: [
            tuple(map(each.count, (HEADING, "[ax guard", "[ax hint")))
            for each in requests(rig, prompt)
        ]
        for prompt in ("Build it", "Audit the cart")
    }
    assert told["Build it"] == [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 1, 1), (1, 1, 1)]
    assert told["Audit the cart"] == [(1, 0, 0), (1, 1, 0), (1, 1, 1)]
    assert not list(world.data.glob("fired/claude-*"))
    world.wait_for_worker()
    main, sub = sorted(own_sessions(world), key=lambda each: bool(each["parent"]))
    heard = ledger.rows("SELECT session, client, has_ended FROM hooked_session")
    assert sorted(heard) == sorted((each["id"], "copilot", 1) for each in (main, sub))
    assert [(s["prompts"], s["tool_calls"], s["failed_calls"]) for s in (main, sub)] == [
        (1, 4, 2),
        (0, 2, 1),
    ]
    checks = {
        each["name"]: each for each in json.loads(world.run("doctor", "--json").out)["checks"]
    }
    assert checks["copilot last fired"]["detail"].count("never") == 1  # No tool itself failed.

    copilot.ask("Once more", "--resume", main["id"])
    assert [each.count(HEADING) for each in requests(rig, "Once more")] == [1]
    assert world.sessions()[main["id"]]["prompts"] == 2


def test_a_hint_comes_at_the_error_and_a_slow_command_is_read_back(world, rig, copilot):
    accept_all(world, rig, "hint", "alpha", "bravo")
    world.json("install", "--retro", "inline", "--yes")
    (rig.repo / "notes.md").write_text("bash: alpha: command not found\n")
    slow = {
        "command": "timeout 36 tail -f notes.md; exit 3",
        "description": "Wait",
        "initial_wait": 10,
        "shellId": "s",
    }
    rig.mock.script["Build it"] = [
        *map(copilot.shell, ("cat notes.md", "alpha", "bravo 2>&1 | tail -3")),
        Step(calls=[Call("bash", slow)]),
        Step(calls=[Call("read_bash", {"shellId": "s", "delay": 40})]),
        Step("The real answer."),
    ]
    assert copilot.ask("Build it").endswith("The real answer.")
    assert hints(rig, "Build it", "alpha")[:4] == [0, 0, 1, 1]
    assert hints(rig, "Build it", "bravo")[:4] == [0, 0, 0, 1]
    world.wait_for_worker()
    (session,) = own_sessions(world)
    turns = world.json("sessions", "show", session["id"], "--full")["turns"]
    assert [each["exit_code"] for each in turns if each["kind"] == "call"] == [0, 127, 0, 3]


def test_at_a_terminal_it_writes_an_inline_retro_and_a_refusal_is_read_back(world, rig, copilot):
    world.json("install", "--retro", "inline", "--yes")
    rig.mock.script |= {
        "Build it": [copilot.shell("nosuchtool"), copilot.shell("true"), Step("Built.")],
        "ax asks for a short retro": [Step(f"```json\n{json.dumps(RETRO)}\n```")],
        "Tidy up": [copilot.shell("rm notes.txt"), Step("Left alone.")],
    }
    allowed = ("--allow-tool=shell(nosuchtool)", "--allow-tool=shell(true)")
    with rig.terminal(*copilot.command, *allowed) as terminal:
        terminal.wait_for("trust", 90)
        terminal.keys("Enter", *["C-e"] * 8)
        terminal.submit("Build it")
        terminal.wait_for("Use ls", 60)
        terminal.submit("Tidy up")
        terminal.wait_for("Do you want to", 60)
        terminal.keys("Escape", *["C-e"] * 3)
        terminal.submit("/exit")
        terminal.wait_for("[exited", 60)
    world.wait_for_worker()
    (session,) = own_sessions(world)
    assert (session["prompts"], session["rejections"], session["interrupts"]) == (2, 1, 0)
    retro = world.json("retro", "show", session["id"])
    assert (retro["author"], retro["next"]) == ("agent", ["Use ls"])
