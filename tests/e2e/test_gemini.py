"""The real Gemini CLI runs ax's hooks, and its sessions are read back."""

import time

from ax_tui.store.database import ledger
from tests.e2e.clients import requests
from tests.e2e.rig.mock_model import Step
from tests.support.transcripts import Claude, day


def accept(world, rig, tool, form):
    for number in range(2):
        session = Claude(rig.repo, day(number)).run(tool, f"sh: {tool}: not found", 127)
        session.run(f"npx {tool}")
    (proposal,) = world.proposals()
    return world.accept(proposal["sig"], form)


def install(world):
    settings = world.home / ".gemini/settings.json"
    settings.write_text(f"// Mine.\n{settings.read_text()}")
    world.json("install", "--retro", "derived", "--yes")


def test_a_guard_and_a_hint_reach_the_model_and_the_session_is_read_back(world, rig, other):
    gemini = other("gemini")
    install(world)
    accept(world, rig, "alpha", "hook")
    rig.mock.script["Build it"] = [*map(gemini.shell, ("alpha", "alpha", "ls")), Step("Done.")]
    gemini.ask("Build it")
    marks = [("[ax guard" in each, "[ax hint" in each) for each in requests(rig, "Build it")]
    assert marks == [(False, False), (True, False), (True, True), (True, True)]
    world.wait_for_worker()
    assert ledger.column("SELECT has_ended FROM hooked_session") == [1]
    (session,) = [each for each in world.sessions().values() if each["client"] == "gemini"]
    turns = world.json("sessions", "show", session["id"], "--full", "--limit", 0)["turns"]
    assert session["cwd"] == str(rig.repo)
    assert [(each["text"], each.get("outcome")) for each in turns] == [
        ("Build it", None),
        ("alpha", "denied"),
        ("alpha", "failed"),
        ("ls", "ok"),
        ("Done.", None),
    ]


def test_a_lesson_is_told_once_and_a_resume_keeps_it_and_the_prompt(world, rig, other):
    gemini = other("gemini")
    install(world)
    accept(world, rig, "alpha", "guidance")
    for name in ("GEMINI.md", "AGENTS.md"):
        (rig.repo / name).unlink(missing_ok=True)
    rig.mock.script |= {"Build it": [Step("Built.")], "Ship it": [Step("Shipped.")]}
    gemini.ask("Build it")
    gemini.ask("Ship it", "--resume", "latest")
    (first,), (second,) = requests(rig, "Build it"), requests(rig, "Ship it")
    assert [each.count("Run `npx alpha`") for each in (first, second)] == [1, 1]
    assert "Build it" in second
    world.wait_for_worker()
    found = [each for each in world.sessions().values() if each["client"] == "gemini"]
    assert [each["prompts"] for each in found] == [2]


def test_a_rejection_and_a_compaction_in_the_terminal_are_read_back(world, rig, other):
    gemini = other("gemini")
    install(world)
    rig.mock.script |= {
        "Plan it": [Step(" ".join(map(str, range(3000))) + " Planned.")],
        "Clean up": [gemini.shell("rm notes.txt")],
        "Ship it": [Step("Shipped.")],
    }
    with rig.terminal(*gemini.command) as terminal:
        terminal.wait_for("Type your message", 90)
        terminal.submit("Plan it")
        terminal.wait_for("Planned.", 30)
        time.sleep(3)
        terminal.submit("Clean up")
        terminal.wait_for("Allow once", 40)
        terminal.keys("Escape")
        terminal.wait_for("Request cancelled", 40)
        terminal.submit("Ship it")
        terminal.wait_for("Shipped.", 40)
        terminal.submit("/compress")
        terminal.wait_for("compressed from", 40)
        terminal.submit("/quit")
        terminal.wait_for("[exited", 40)
    world.wait_for_worker()
    (session,) = world.sessions().values()
    assert [session[each] for each in ("prompts", "rejections", "interrupts")] == [3, 1, 0]
