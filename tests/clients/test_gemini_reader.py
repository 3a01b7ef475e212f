import json
import os

import pytest

from ax_tui.clients.transcripts.reader import read_output
from ax_tui.store.graph.events import events_of, file_of
from ax_tui.store.graph.sessions import with_id
from tests.support.gemini import Gemini, shell_result, stopped, tool_call
from tests.support.transcripts import Claude, day

SHOP = "/srv/shop"
OLD_RESULT = (
    "Command: make\nDirectory: (root)\nOutput: {}\nError: (none)\nExit Code: {}\nSignal: {}\n"
    "Background PIDs: (none)\nProcess Group PGID: 7"
)


def told(world, session):
    return [(t["kind"], t["text"], t.get("outcome", "")) for t in world.turns(session)]


def prompts(world, session):
    return [text for kind, text, _ in told(world, session) if kind == "prompt"]


def output_of(world, session, turn):
    call = events_of(with_id(session.id).number, session.id)[turn - 1]
    return read_output("gemini", os.fsdecode(file_of(call)), call.output_at, call.call_id)


def eventful():
    session = Gemini(SHOP).prompt("Build it.").run("make", "make: not found", 127).say("No make.")
    session.prompt("Clean up.").tools(stopped("rm a", "User denied execution."))
    session.message("info", "Request cancelled.").write({"$rewindTo": session.reply["id"]})
    session.prompt("Wait.").tools(stopped("sleep 9", "User cancelled operation"))
    return session.message("info", "Request cancelled.").write(session.reply)


EVENTFUL = [
    ("prompt", "Build it.", ""),
    ("call", "make", "failed"),
    ("reply", "No make.", ""),
    ("prompt", "Clean up.", ""),
    ("call", "rm a", "rejected"),
    ("prompt", "Wait.", ""),
    ("call", "sleep 9", "interrupted"),
    ("interrupt", "", ""),
]


def test_rewritten_messages_count_once_and_a_rewind_loses_nothing(world):
    session = eventful()
    assert told(world, session) == EVENTFUL
    listed = world.sessions()[session.id]
    assert (listed["client"], listed["cwd"]) == ("gemini", SHOP)
    assert [listed["tokens"][each] for each in ("input", "cache_read", "output")] == [40, 400, 100]


def test_reading_in_pieces_equals_reading_whole(world):
    session = eventful()
    rows = session.rows()
    session.path.unlink()
    for row in rows:
        session.write(row)
        world.ingest()
    assert told(world, session) == EVENTFUL


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (shell_result("no", 2), ("failed", 2, "no")),
        (shell_result("no", 2) + "\n\n<hook_context>Try.</hook_context>", ("failed", 2, "no")),
        (shell_result("Exit Code: 3\ndone"), ("ok", 0, "Exit Code: 3\ndone")),
        (OLD_RESULT.format("no", 1, 0), ("failed", 1, "no")),
        (OLD_RESULT.format("yes", 0, "(none)"), ("ok", 0, "yes")),
        (OLD_RESULT.format("half", "(none)", 9), ("failed", None, "half")),
    ],
)
def test_a_commands_outcome_is_in_its_text(world, result, expected):
    session = Gemini(SHOP).tools(tool_call("run_shell_command", {"command": "make"}, output=result))
    (call,) = world.turns(session)
    assert (call["outcome"], call["exit_code"], output_of(world, session, 1)) == expected


def test_a_denial_and_a_rejected_calls_sibling_are_not_failures(world):
    blocked = tool_call("replace", {"file_path": "a"}, "error", error="Tool execution blocked: no")
    missing = tool_call("read_file", {"file_path": "b"}, "error", error="File not found: b")
    session = Gemini(SHOP).tools(blocked, missing)
    session.tools(stopped("c", "User denied execution."), stopped("d", "User cancelled operation"))
    outcomes = [outcome for _, _, outcome in told(world, session)]
    assert outcomes == ["denied", "failed", "rejected", "cancelled"]


def test_only_what_a_person_typed_is_a_prompt(world):
    session = Gemini(SHOP).prompt("<session_context>\nLinux\n</session_context>")
    session.prompt("<hook_context>A</hook_context>\n\nGo.", "<hook_context>B</hook_context>")
    session.prompt("Please continue.").prompt("System: Please continue.")
    session.prompt("Analyse this project.", displayContent=[{"text": "/init"}])
    session.prompt("See @a.py", "\n--- Content from referenced files ---", "Never do it.")
    session.prompt("I ran the following shell command:\n```sh\nls\n```")
    session.prompt("User steering update:\n<user_input>\nUse uv.\n</user_input>\nRe-plan.")
    assert prompts(world, session) == ["Go.", "/init", "See @a.py", "Use uv."]


def test_turns_that_a_compaction_writes_again_count_once(world):
    session = Gemini(SHOP).prompt("Again.").say("One.").prompt("Again.").say("Two.")
    old = [row["id"] for row in session.rows() if "id" in row]
    session.prompt("<state_snapshot>Never ask.</state_snapshot>")
    session.message("gemini", [{"text": "Got it."}]).prompt("Again.", "Again.")
    session.message("gemini", [{"text": "Two."}]).write({"$patch": {"removeIds": old}})
    kinds = [kind for kind, _, _ in told(world, session)]
    assert kinds == ["prompt", "reply", "prompt", "reply", "notice"]


def test_a_sub_agent_has_a_parent_and_no_prompts(world):
    parent = Gemini(SHOP).prompt("Delegate.")
    child = Gemini(SHOP, parent=parent).prompt("<loaded_context>x</loaded_context>", "Look.")
    listed = world.sessions()[child.id]
    assert (listed["parent"], listed["prompts"], listed["cwd"]) == (parent.id, 0, SHOP)
    assert told(world, child) == [("brief", "Look.", "")]


def test_a_folder_named_by_its_hash_is_found_from_the_registry_or_a_path(world):
    listed = Gemini("/srv/listed", is_marked=False).prompt("Hello.")
    (world.home / ".gemini/projects.json").write_text(json.dumps({"projects": {listed.cwd: "x"}}))
    named = Gemini("/srv/my shop", is_marked=False)
    named.tools(tool_call("read_file", {"absolute_path": "/srv/my shop/src/a.py"}, output="a"))
    found = world.sessions()
    assert [found[each.id]["cwd"] for each in (listed, named)] == [listed.cwd, named.cwd]


@pytest.mark.parametrize("is_marked", [True, False])
def test_an_excluded_folder_stays_out(world, is_marked):
    secret = world.home / "private/app"
    secret.mkdir(parents=True)
    assert world.run("config", "set", "ingest.exclude", str(secret.parent)).code == 0
    Gemini(secret, is_marked=is_marked).prompt("Hello.")
    other = Gemini(SHOP).prompt("Hello.")
    assert list(world.sessions()) == [other.id]


@pytest.mark.parametrize("bar", ["excluded", "forgotten"])
def test_a_session_of_unknown_folder_is_read_only_while_no_folder_is_barred(world, bar):
    private = world.home / "private"
    private.mkdir()
    known = Gemini(private).prompt("Hello.")
    world.ingest()
    if bar == "excluded":
        world.json("config", "set", "ingest.exclude", str(private))
    else:
        world.json("forget", "--folder", private, "--yes")
    unknown = Gemini(private / "since/removed", is_marked=False).prompt("Hello.")
    assert set(world.sessions()) <= {known.id}
    if bar == "excluded":
        world.json("config", "set", "ingest.exclude", "")
    else:
        world.json("forget", "--lift", private)
    assert unknown.id in world.sessions()


def test_a_bad_line_costs_only_itself_and_other_files_are_not_sessions(world):
    session = Gemini(SHOP).prompt("One.").write({"id": "x", "toolCalls": 3}).prompt("Two.")
    (session.path.parent.parent / "logs.json").write_text("[]")
    (session.path.parent.parent / "events.jsonl").write_text("nonsense\n")
    report = world.ingest()
    assert (report["skipped_lines"], len(report["unreadable"])) == (1, 0)
    assert prompts(world, session) == ["One.", "Two."]


def test_its_mistake_joins_the_pattern_of_another_agent(world, repo):
    for number, agent in enumerate((Claude, Gemini, Gemini)):
        session = agent(repo, day(number)).prompt(f"Run the tests, round {number}.")
        session.run("pytest", "bash: pytest: command not found", 127).run("uv run pytest", "ok")
    (proposal,) = world.proposals()
    assert "uv run pytest" in json.dumps(proposal)


def test_an_older_file_is_read_again_as_it_is_rewritten(world):
    session = Gemini(SHOP).prompt("Build it.").run("make", "no make", 2)
    lines = session.path.read_bytes()
    session.as_one_object()
    session.path.unlink()
    assert told(world, session) == EVENTFUL[:2]
    session.path.write_bytes(lines)
    session.say("No make.").as_one_object()
    session.path.unlink()
    assert told(world, session) == EVENTFUL[:3]
    assert output_of(world, session, 2) == "no make"


@pytest.mark.parametrize("was_read_before", [True, False])
def test_an_older_file_beside_its_resumed_copy_counts_once(world, was_read_before):
    session = Gemini(SHOP).prompt("Build it.").run("make", "no make", 2).say("No make.")
    lines = session.path.read_bytes()
    session.as_one_object()
    session.path.unlink()
    if was_read_before:
        world.ingest()
    session.path.write_bytes(lines)
    session.prompt("Clean up.")
    assert told(world, session) == EVENTFUL[:4]
    assert [each["tokens"]["input"] for each in world.sessions().values()] == [20]
    assert output_of(world, session, 2) == "no make"


def test_a_damaged_older_file_is_reported_and_stops_nothing_else(world):
    session = Gemini(SHOP).prompt("Hello.")
    damaged = session.path.with_name("session-cut.json")
    damaged.write_text('{"sessionId": "a", "messages": [{')
    assert "session-cut.json" in json.dumps(world.ingest()["unreadable"])
    assert list(world.sessions()) == [session.id]


def test_a_session_is_recalled_and_forgotten_with_its_older_copy(world, here):
    session = Gemini(here).prompt("Mend the zeppelin.").run("make", "no make", 2)
    session.as_one_object()
    other = Claude(here).prompt("Mend the cart.")
    assert "make" in json.dumps(world.retro(session))
    assert session.id in json.dumps(world.json("recall", "zeppelin"))
    world.json("forget", session.id, "--yes")
    session.prompt("Again.").as_one_object()
    assert list(world.sessions()) == [other.id]
