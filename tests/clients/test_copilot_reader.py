import shutil

import pytest

from ax_tui.clients.transcripts.reader import read_output
from ax_tui.store import backing_up
from ax_tui.store.database import graph
from tests.support.copilot import MODEL, Copilot, tokens
from tests.support.transcripts import Claude, day

SHOP = "/srv/shop"
KINDS = ("input", "output", "cache_read", "cache_write")


def story(world, session):
    return [(t["kind"], t["text"], t.get("outcome")) for t in world.turns(session)]


def spent(world, session_id):
    return [world.sessions()[session_id]["tokens"][kind] for kind in KINDS]


@pytest.mark.parametrize("old", [False, True])
def test_the_exit_code_decides_and_a_quoted_one_does_not(world, old):
    session = Copilot(SHOP, old=old).run("pytest", "pytest: command not found", 127)
    session.run("cat log", "<exited with exit code 2>\nthe end")
    failed, worked = world.turns(session)
    assert [(t["outcome"], t["exit_code"]) for t in (failed, worked)] == [
        ("failed", 127),
        ("ok", 0),
    ]
    path, offset = str(session.path), graph.value("SELECT max(output_at) FROM event")
    assert "the end" in read_output("copilot", path, offset, session.call_id)
    assert world.sessions()[session.id]["cwd"] == SHOP


def test_injected_messages_are_no_prompts(world):
    session = Copilot(SHOP).prompt("Fix it").prompt("Use this skill", source="skill-pdf")
    session.prompt("Keep going", isAutopilotContinuation=True)
    session.row("hook.end", hookType="agentStop", output={"decision": "block", "reason": "Test it"})
    session.prompt("Test it")
    assert story(world, session) == [("prompt", "Fix it", None)]


@pytest.mark.parametrize(("mode", "name"), [("non-interactive", "scripted"), ("the usual", "")])
def test_a_headless_prompt_is_taken_for_a_program_s(world, mode, name):
    session = Copilot(SHOP).prompt("Never run make")
    world.ingest()
    session.row("system.message", content=f"You are running in {mode} mode.").say("Fine.")
    world.ingest()
    assert graph.column("SELECT name FROM event WHERE kind = 'prompt'") == [name]


def test_esc_at_a_question_is_a_rejection_though_the_abort_is_written_first(world):
    session = Copilot(SHOP).call("bash", {"command": "a"})
    session.row("permission.requested", permissionRequest={"toolCallId": session.call_id})
    assert story(world, session.row("abort").answer(kind="cancelled")) == [
        ("call", "a", "rejected")
    ]


def test_each_way_of_stopping_a_call(world):
    session = Copilot(SHOP).call("bash", {"command": "a"}).answer(kind="cancelled").row("abort")
    session.call("bash", {"command": "b"})
    session.answer(kind="denied-interactively-by-user", feedback="Use c").fail("No.", "rejected")
    session.call("bash", {"command": "c"}).fail("Denied by preToolUse hook: no", "denied")
    session.call("bash", {"command": "d"})
    session.fail("The user rejected this tool call. User feedback: Use e", "rejected")
    session.call("bash", {"command": "e"}).answer(kind="approved").row("abort")
    assert story(world, session) == [
        ("call", "a", "rejected"),
        ("call", "b", "rejected"),
        ("prompt", "Use c", None),
        ("call", "c", "denied"),
        ("call", "d", "rejected"),
        ("prompt", "Use e", None),
        ("call", "e", "interrupted"),
        ("interrupt", "", None),
    ]


@pytest.mark.parametrize("is_polled", [True, False])
def test_a_late_exit_code_belongs_to_its_command(world, is_polled):
    session = Copilot(SHOP).call("bash", {"command": "make"})
    session.result("<command with shellId: 4 is still running after 30 seconds.>")
    world.ingest()
    if is_polled:
        session.call("read_bash", {"shellId": "4"}).result(
            "<shellId: 4 completed with exit code 3>"
        )
    else:
        end = {"type": "shell_completed", "shellId": "4", "exitCode": 3}
        session.row("system.notification", content="Done.", kind=end)
    assert story(world, session) == [("call", "make", "failed")]


def test_tools_are_put_in_neutral_words(world):
    session = Copilot(SHOP).call("apply_patch", "*** Begin Patch\n*** Update File: a.py\n+x")
    session.call("view", '{"path": "b.py"}')
    session.call("db-query", {}, mcpServerName="db", mcpToolName="query")
    world.ingest()
    assert list(graph.rows("SELECT tool, name, text FROM event ORDER BY at")) == [
        ("edit", "apply_patch", "a.py"),
        ("read", "view", "b.py"),
        ("mcp", "mcp__db__query", ""),
    ]


def test_a_fork_counts_only_its_own_rows_and_leaves_the_sub_agent_to_the_original(world):
    session = Copilot(SHOP).prompt("Look around")
    helper = session.delegate("List the files", "ls")
    world.ingest()
    fork = session.fork().prompt("Try again").run("pwd").say("Tried.")
    found = world.sessions()
    assert [
        (found[each]["prompts"], found[each]["tool_calls"])
        for each in (session.id, fork.id, helper)
    ] == [(1, 1), (1, 1), (0, 1)]
    assert found[helper]["parent"] == session.id
    assert graph.column("SELECT forked_from FROM session WHERE id = ?", fork.id) == [session.id]
    assert (spent(world, session.id), spent(world, fork.id)) == ([7, 10, 100, 3], [14, 20, 200, 6])


def test_running_totals_are_counted_once_and_spread_over_the_replies(world):
    session = Copilot(SHOP, old=True).say("One.").say("Two.")
    assert spent(world, session.id) == [0, 20, 0, 0]
    session.row("session.shutdown", modelMetrics={MODEL: {"usage": tokens(101, 20, 1000)}})
    session.row("session.resume").say("Three.")
    totals = {MODEL: {"usage": tokens(131, 30, 1500)}, "gpt-5-mini": {"usage": tokens(9, 1)}}
    session.row("session.shutdown", modelMetrics=totals)
    assert spent(world, session.id) == [140, 31, 1500, 0]
    assert sorted(graph.column("SELECT input FROM usage")) == [9, 30, 50, 51]


@pytest.mark.parametrize("old", [False, True])
def test_reading_a_line_at_a_time_equals_reading_whole(world, old):
    session = Copilot(SHOP, old=old).prompt("Build it").run("make", "error: no", 2)
    session.delegate("List the files", "ls")
    session.call("bash", {"command": "rm a"}).answer(kind="cancelled").row("abort")
    session.row("session.shutdown", modelMetrics={MODEL: {"usage": tokens(28, 40, 400, 12)}})
    lines = session.path.read_bytes().splitlines(keepends=True)
    for end in range(len(lines)):
        session.path.write_bytes(b"".join(lines[: end + 1]))
        world.ingest()
    in_pieces = world.sessions(), world.turns(session)
    backing_up.close_store()
    shutil.rmtree(world.data)
    assert (world.sessions(), world.turns(session)) == in_pieces


def test_damage_costs_only_its_lines_and_other_files_are_no_sessions(world):
    session = Copilot(SHOP).prompt("Fix it").row("user.message", content=7)
    session.row("later.kind", content=[1]).say("Done.")
    (session.path.parent / "files").mkdir()
    (session.path.parent / "files/events.jsonl").write_text(session.path.read_text())
    assert world.ingest()["skipped_lines"] == 1
    assert list(world.sessions()) == [session.id]
    assert [kind for kind, *_ in story(world, session)] == ["prompt", "reply"]


def test_its_mistake_joins_claude_s_and_everything_downstream_works(world, repo):
    sessions = [kind(repo, day(number)) for number, kind in enumerate((Claude, Copilot))]
    for session in sessions:
        session.prompt("Check the walrus").run("pytest", "sh: pytest: command not found", 127)
        session.run("uv run pytest", "3 passed")
    own = sessions[1]
    (proposal,) = world.proposals()
    assert proposal["sessions"] == 2
    assert "pytest" in world.retro(own)["failed"][0]
    recalled = world.run("recall", "walrus", "--client", "copilot", "--json").out
    assert (own.id in recalled, sessions[0].id in recalled) == (True, False)
    world.json("forget", own.id, "--yes")
    own.prompt("More")
    assert list(world.sessions()) == [sessions[0].id]


@pytest.mark.parametrize("old", [True, False])
def test_a_key_given_as_the_model_is_not_stored(world, old):
    key = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"
    session = Copilot(SHOP, old=old).row("session.model_change", newModel=key).prompt("Hi.")
    if not old:
        session.row("session.usage_record", usage={"model": key, **tokens(7, 10)})
    session.say("Hello.").row("session.shutdown", modelMetrics={key: {"usage": tokens(7, 10)}})
    assert session.id in world.sessions()
    assert key.encode() not in b"".join(each.read_bytes() for each in world.data.glob("graph.db*"))
