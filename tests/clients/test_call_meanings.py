import importlib

import pytest

from ax_tui.clients.claude.calls import describe
from ax_tui.clients.claude.rows import Block
from ax_tui.clients.codex.calls import _describe
from ax_tui.core.events import Event
from ax_tui.store import database
from ax_tui.store.database import graph
from ax_tui.store.graph import events

CALLS = [
    ("claude", "Bash", {"dangerouslyDisableSandbox": True}, ("", True, False)),
    ("claude", "Bash", {"dangerouslyDisableSandbox": False, "run_in_background": True}, ("", False, True)),
    ("claude", "Bash", {"note": "run_in_background"}, ("", False, False)),
    ("claude", "AskUserQuestion", {}, ("question", False, False)),
    ("claude", "ExitPlanMode", {}, ("plan", False, False)),
    ("codex", "exec_command", {"sandbox_permissions": "require_escalated"}, ("", True, False)),
    ("codex", "exec_command", {"sandbox_permissions": "use_default", "why": "escalated"}, ("", False, False)),
    ("codex", "shell", {"with_escalated_permissions": True}, ("", True, False)),
    ("codex", "request_user_input", {}, ("question", False, False)),
]  # fmt: skip


def read(key, client, name, arguments):
    call = Event(key, "s", 0, "call", outcome="pending")
    if client == "claude":
        describe(call, Block(type="tool_use", name=name, input=arguments))
    else:
        _describe(call, name, arguments)
    return call


def meaning(call):
    return call.asks, call.is_escalated, call.in_background


@pytest.mark.parametrize(("client", "name", "arguments", "meant"), CALLS)
def test_readers_say_what_a_call_means(client, name, arguments, meant):
    assert meaning(read(1, client, name, arguments)) == meant


def test_calls_stored_earlier_mean_the_same_and_keep_it_when_they_finish(world, repo):
    world.proposed(repo)
    database.open_store()
    number, file = graph.rows("SELECT session, file FROM event LIMIT 1").fetchone()
    calls = [read(key, *each[:3]) for key, each in enumerate(CALLS)]
    migration = importlib.import_module("ax_tui.store.migrations.graph.0008_call_meanings")
    with graph.writing():
        events.save_events(calls, {"s": number}, file)
        for column in ("asks", "is_escalated", "in_background"):
            graph.rows(f"ALTER TABLE event DROP COLUMN {column}")
        migration.up(None, graph)
        finished = [Event(call.key, "s", 0, "call", outcome="ok") for call in calls]
        events.save_events(finished, {"s": number}, file)
    stored = events.events_of(number, "s")[-len(CALLS) :]
    assert [meaning(call) for call in stored] == [each[3] for each in CALLS]
