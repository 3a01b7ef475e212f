"""What both generations of OpenCode write is read back, also while they run."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ax_tui.store.graph import events, sessions
from tests.e2e.rig.mock_model import CACHE_READ, Step

each_generation = pytest.mark.parametrize("name", ["opencode1", "opencode2"])


def stories(world):
    """By session, oldest first."""
    listed = sorted(world.sessions().values(), key=lambda each: each["started_at"])
    return [
        [
            (turn.outcome or turn.kind, turn.text)
            for turn in events.events_of(sessions.with_id(each["id"]).number, each["id"])
        ]
        for each in listed
    ]


def wait_until_last(world, turn):
    deadline = time.monotonic() + 200
    while not any(story[-1:] == [turn] for story in stories(world)):
        assert time.monotonic() < deadline, stories(world)
        time.sleep(0.5)


@each_generation
def test_a_live_session_and_its_fork_are_read_back(world, rig, other, name):
    client, waits = other(name), "until [ -e go ]; do sleep 0.2; done"
    rig.mock.script["Build it"] = [client.shell("bild"), client.shell(waits), Step("Built.")]
    rig.mock.script["Another way"] = [Step("Forked.")]
    with ThreadPoolExecutor() as pool:
        run = pool.submit(client.ask, "Build it")
        try:
            wait_until_last(world, ("pending", waits))
        finally:
            rig.write("shop/go", "")
        run.result()
    client.ask("Another way", "--continue", "--fork")
    assert stories(world) == [
        [("prompt", "Build it"), ("failed", "bild"), ("ok", waits), ("reply", "Built.")],
        [("prompt", "Another way"), ("reply", "Forked.")],
    ]
    original, fork = sorted(sessions.with_ids(world.sessions()), key=lambda each: each.opened_at)
    assert fork.forked_from == original.id
    assert (original.cache_read_tokens, fork.cache_read_tokens) == (3 * CACHE_READ, CACHE_READ)


def test_a_session_that_is_resumed_after_the_upgrade_counts_once(world, rig, other):
    old = other("opencode1")
    rig.mock.script |= {"Build it": [old.shell("bild"), Step("No.")], "Go on": [Step("Done.")]}
    old.ask("Build it")
    (before,), (session,) = stories(world), world.sessions()
    other("opencode2").ask("Go on", "--session", session)
    assert stories(world) == [[*before, ("prompt", "Go on"), ("reply", "Done.")]]
    assert world.sessions()[session]["tokens"]["cache_read"] == 3 * CACHE_READ


@each_generation
def test_a_rejection_and_an_interrupt_are_told_apart(world, rig, other, name):
    client, file = other(name), rig.home / ".config/opencode/opencode.json"
    settings = json.loads(file.read_text())
    settings |= {"permission": {"bash": {"*": "allow", "rm *": "ask"}}}
    file.write_text(json.dumps(settings | {"agent": {"title": {"disable": True}}}))
    rig.mock.script |= {"Delete it": [client.shell("rm a")], "Wait": [client.shell("sleep 90")]}
    options = ["--standalone"] if name == "opencode2" else []
    with rig.terminal(*client.command, *options) as terminal:
        terminal.wait_for("Ask anything", 200)
        terminal.submit("Delete it")
        terminal.wait_for("Allow once", 120)
        terminal.keys("Escape")
        wait_until_last(world, ("rejected", "rm a"))
        terminal.submit("Wait")
        wait_until_last(world, ("pending", "sleep 90"))
        terminal.wait_for("sleep 90")
        terminal.keys("Escape", "Escape")
        wait_until_last(world, ("interrupt", ""))
        terminal.submit("/exit")
        terminal.wait_for("[exited", 60)
    assert stories(world) == [
        [
            *(("prompt", "Delete it"), ("rejected", "rm a")),
            *(("prompt", "Wait"), ("interrupted", "sleep 90"), ("interrupt", "")),
        ]
    ]
