import json

import pytest

from ax_tui.history.queries.sessions import find_session
from ax_tui.history.queries.transcripts import output_of
from ax_tui.store.graph import events, sessions
from tests.support.opencode import TOKENS, Files, First, Second, execute
from tests.support.transcripts import START, day, suite_run

each_format = pytest.mark.parametrize("kind", [First, Second, Files])
REJECTED = "The user rejected permission to use this specific tool call"
HEADLESS = '[{"permission": "plan_enter", "pattern": "*", "action": "deny"}]'


def stored(world, session):
    world.ingest()
    return events.events_of(sessions.with_id(session.id).number, session.id)


def story(world, session):
    return [(each.outcome or each.kind, each.text) for each in stored(world, session)]


def output_on_demand(world, session, turn):
    call = stored(world, session)[turn]
    return output_of(find_session(session.id), call)


def mistaken(kind, cwd, at=START):
    session = kind(cwd, at).prompt("Fix the cart")
    session.run("pytest tests/test_cart.py", "bash: line 1: pytest: command not found", 127)
    return session.run("uv run pytest tests/test_cart.py", "3 passed").say("The tests pass.")


@each_format
def test_a_session_is_read_with_true_outcomes_and_tokens(world, repo, kind):
    session = mistaken(kind, repo)
    session.prompt("Read it", {"type": "text", "text": "Injected", "synthetic": True})
    session.call("read", {"filePath": "a.md"}, "error", error="File not found: a.md")
    patch = "*** Begin Patch\n*** Update File: a.py\n-x\n*** Add File: b.py\n+y\n*** End Patch"
    session.call("apply_patch", {"patchText": patch})
    assert story(world, session) == [
        ("prompt", "Fix the cart"),
        ("failed", "pytest tests/test_cart.py"),
        ("ok", "uv run pytest tests/test_cart.py"),
        ("reply", "The tests pass."),
        ("prompt", "Read it"),
        ("failed", "a.md"),
        ("ok", "a.py\nb.py"),
    ]
    row = sessions.with_id(session.id)
    assert (row.title, row.cwd, row.provider) == ("Cart", str(repo), "anthropic")
    assert (row.input_tokens, row.output_tokens, row.cache_read_tokens) == (500, 100, 5000)
    assert output_on_demand(world, session, 2) == "3 passed"


@each_format
def test_a_row_that_changes_in_place_is_read_again(world, repo, kind):
    session = kind(repo).prompt("Build").call("bash", {"command": "make"}, "running")
    assert story(world, session) == [("prompt", "Build"), ("pending", "make")]
    session.finish("make: *** No rule", 2)
    assert story(world, session) == [("prompt", "Build"), ("failed", "make")]
    assert sessions.with_id(session.id).input_tokens == 100


@each_format
def test_a_fork_counts_only_its_own_turns_and_a_sub_agent_has_a_brief(world, repo, kind):
    original = mistaken(kind, repo)
    fork = original.fork().prompt("Another way").say("Done.")
    child = kind(repo, day(1), original, "Look (@explore subagent)").prompt("List the files")
    assert story(world, fork) == [("prompt", "Another way"), ("reply", "Done.")]
    assert story(world, child) == [("brief", "List the files")]
    forked, spawned = sessions.with_id(fork.id), sessions.with_id(child.id)
    assert (forked.forked_from, forked.input_tokens) == (original.id, 100)
    assert (spawned.parent, spawned.role, spawned.title) == (original.id, "explore", "Look")


@pytest.mark.parametrize("reads_each_step", [False, True])
def test_upgrades_count_nothing_twice(world, repo, reads_each_step):
    session = mistaken(Files, repo)
    for kind in (First, Second):
        if reads_each_step:
            world.ingest()
        session = session.copied_to(kind).prompt("More").run("ls")
    left_behind = First(repo, day(1)).prompt("Not copied yet")
    listed = world.sessions()
    assert set(listed) == {session.id, left_behind.id}
    assert [kind for kind, _ in story(world, session)] == [
        *("prompt", "failed", "ok", "reply", "prompt", "ok", "prompt", "ok")
    ]
    assert listed[session.id]["tokens"]["input"] == 500


def test_a_session_that_went_on_in_the_old_tables_is_read_there(world, repo):
    session = First(repo).prompt("One")
    session.copied_to(Second)
    assert story(world, session.prompt("Two")) == [("prompt", "One"), ("prompt", "Two")]


def test_undone_turns_and_deleted_sessions_are_kept(world, repo):
    session = mistaken(First, repo)
    before = story(world, session)
    execute(session.path, "DELETE FROM message")
    session.messages.clear()
    assert story(world, session.prompt("Again")) == [*before, ("prompt", "Again")]
    execute(session.path, "DELETE FROM session")
    assert story(world, session) == [*before, ("prompt", "Again")]
    assert output_on_demand(world, session, 2) is None


@pytest.mark.parametrize(
    ("state", "told"),
    [
        ({"error": f"{REJECTED}."}, ["rejected"]),
        ({"error": f"{REJECTED} with the following feedback: Use trash"}, ["rejected", "prompt"]),
        ({"error": "The user has specified a rule which prevents you"}, ["denied"]),
        ({"error": "Stopped by a plugin"}, ["denied"]),
        ({"error": "The bash tool was called with invalid arguments"}, ["failed"]),
        ({"error": "Tool execution aborted"}, ["interrupted", "interrupt"]),
        ({"output": "User aborted the command\n</shell_metadata>"}, ["interrupted", "interrupt"]),
        ({"output": "shell tool terminated command after exceeding timeout 5 ms"}, ["failed"]),
        ({"error": {"type": "permission.rejected", "message": "Not here"}}, ["denied"]),
        (
            {
                "error": {"type": "permission.rejected", "message": "Use trash"},
                "time": {"ran": 1000, "completed": 9000},
            },
            ["rejected", "prompt"],
        ),
    ],
)
def test_how_a_command_ended(world, repo, state, told):
    status = "error" if "error" in state else "completed"
    session = Second(repo).call("bash", {"command": "rm a"}, status, **state)
    turns = story(world, session)
    assert [kind for kind, _ in turns] == told
    assert all(text == "Use trash" for kind, text in turns if kind == "prompt")


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("The user declined this tool call", ["rejected"]),
        ("Tool execution interrupted", ["interrupted", "interrupt"]),
    ],
)
def test_a_stop_that_is_stored_three_times_counts_once(world, repo, message, told):
    error, reply = {"type": "aborted", "message": message}, {"error": {"type": "aborted"}}
    session = Second(repo).call("shell", {"command": "rm a"}, "error", reply, error=error)
    session.add("idle", outcome="interrupted")
    assert [kind for kind, _ in story(world, session)] == told


def test_a_headless_run_has_no_person_even_after_the_upgrade(world, repo):
    session = First(repo, permission=HEADLESS).prompt("Always use tabs")
    session.call("bash", {"command": "rm a"}, "error", error=f"{REJECTED}.")
    session.permission = None
    prompt, call = stored(world, session.copied_to(Second))
    assert (prompt.is_typed, call.outcome) == (False, "denied")


def test_the_persons_own_command_a_summary_and_an_api_error_are_not_the_agents_work(world, repo):
    ran = {"type": "text", "text": "The following tool was executed by the user", "synthetic": True}
    session = First(repo).add("user", ran)
    session.call("bash", {"command": "false"}, reply={"tokens": {}}, metadata={"exit": 1})
    session.add("user", {"type": "compaction"})
    session.say(
        "A summary", summary=True, time={"created": session.at + 1, "completed": session.at + 2}
    )
    session.reply(error={"name": "APIError", "data": {"message": "Overloaded"}}, tokens={})
    assert story(world, session) == [
        ("notice", "The conversation was compacted."),
        ("notice", "API Error: Overloaded"),
    ]
    assert sessions.with_id(session.id).input_tokens == 100


@pytest.mark.parametrize(
    ("version", "total", "output"),
    [("1.19.5", 1175, 25), ("1.2.27", 1170, 20), ("2.2.5", None, 25), ("1.3.15", None, 20)],
)
def test_reasoning_counts_once(world, repo, version, total, output):
    session = First(repo)
    session.version = version
    session.say("Hm", tokens=TOKENS | {"reasoning": 5, "total": total})
    assert world.sessions()[session.id]["tokens"]["output"] == output


def test_parts_in_their_own_table_stand_for_a_replys_content(world, repo):
    session = Second(repo).reply()
    assert stored(world, session) == []
    part = json.dumps({"type": "text", "text": "Apart"})
    values = (session.messages[0][0], session.id, session.at + 9, part)
    execute(session.path, "INSERT INTO session_part VALUES (?, ?, 0, 0, ?, ?)", *values)
    assert story(world, session) == [("reply", "Apart")]


def test_turns_keep_their_folders_when_a_session_moves(world, repo):
    other = world.repo("other")
    session = Second(other).call("shell", {"command": "ls", "workdir": "src"})
    before = {"location": {"directory": str(repo)}}
    session.add("location-switched", location={"directory": str(other)}, previous=before).run("pwd")
    assert [each.cwd for each in stored(world, session)] == [f"{repo}/src", str(other)]
    assert sessions.with_id(session.id).cwd == str(repo)


def test_a_damaged_row_costs_only_itself(world, repo):
    session = First(repo).prompt("One").prompt("Two", {"type": "text", "text": "Three"})
    execute(session.path, "UPDATE part SET data = '{' WHERE data LIKE '%Three%'")
    execute(session.path, "UPDATE message SET data = x'ff00' WHERE id = ?", session.messages[0][0])
    assert world.ingest()["skipped_lines"] == 2
    assert story(world, session) == [("prompt", "Two")]


def test_one_mistake_in_two_agents_is_one_proposal(world, repo):
    suite_run(repo, day(0))
    mistaken(First, repo, day(1))
    session = mistaken(Second, repo, day(2))
    assert [each["frequency"] for each in world.proposals()] == [3]
    assert "uv run pytest" in json.dumps(world.retro(session))
    assert f"opencode --session {session.id}" in json.dumps(
        world.json("sessions", "show", session.id)
    )
