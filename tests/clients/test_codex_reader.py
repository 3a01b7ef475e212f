import json

import pytest

from tests.support.transcripts import Codex, day, process_output

SHOP = "/srv/shop"


def calls(world, session):
    return [
        (t["text"], t["outcome"], t["exit_code"])
        for t in world.turns(session)
        if t["kind"] == "call"
    ]


@pytest.mark.parametrize(
    ("name", "arguments", "output"),
    [
        (
            "shell",
            {"command": ["bash", "-lc", "make x"]},
            json.dumps({"output": "no", "metadata": {"exit_code": 2}}),
        ),
        ("shell_command", {"command": "make x"}, "Exit code: 2\nWall time: 0 seconds\nOutput:\nno"),
        ("exec_command", {"cmd": "make x"}, process_output("exited with code 2", "no")),
        (
            "exec_command",
            {"cmd": "make x"},
            "Command: zsh -lc 'make x'\n" + process_output("exited with code 2"),
        ),
    ],
)
def test_every_shell_shape(world, name, arguments, output):
    assert calls(world, Codex(SHOP).call(name, arguments, output)) == [("make x", "failed", 2)]


def test_an_exit_code_on_a_later_poll_belongs_to_its_command(world):
    session = Codex(SHOP).call(
        "exec_command", {"cmd": "make"}, process_output("running with session ID 77")
    )
    session.run("ls").call(
        "write_stdin", {"session_id": 77}, process_output("running with session ID 77")
    )
    world.ingest()
    session.call(
        "write_stdin", {"session_id": 77}, process_output("exited with code 3", "error: late")
    )
    assert calls(world, session) == [("make", "failed", 3), ("ls", "ok", 0)]


def test_code_mode_without_items(world):
    session = Codex(SHOP)
    both = "await Promise.all([tools.exec_command({cmd:'a'}), tools.exec_command({\"cmd\": \"b 'tools.x('\"})])"
    session.script(both, '{"exit_code":0,"output":""}', '{"exit_code":4,"output":"no"}')
    session.script("text(await tools.exec_command({cmd:`slow`}))", state="running with cell ID 9")
    done = [
        "Script completed\nWall time 1 seconds\nOutput:\n",
        '{"chunk_id":"a","session_id":555,"output":""}',
    ]
    session.call("wait", {"cell_id": "9"}, [{"text": each} for each in done])
    session.script(
        "text(await tools.write_stdin({session_id:555}))", '{"exit_code":1,"output":"no"}'
    )
    patch = 'const p = "*** Update File: a.py\\n"; await tools.apply_patch(p); tools.exec_command({cmd:"c"})'
    session.script(
        patch, "Script error:\napply_patch verification failed: no match", state="failed"
    )
    assert calls(world, session) == [
        ("a", "ok", 0),
        ("b 'tools.x('", "failed", 4),
        ("slow", "failed", 1),
        ("a.py", "failed", None),
        ("c", "cancelled", None),
    ]


def test_injected_messages_are_not_prompts(world):
    session = (
        Codex(SHOP)
        .prompt("<environment_context>x</environment_context>")
        .prompt("<heartbeat>y</heartbeat>")
    )
    session.prompt("# Context from my IDE setup:\n\n## My request for Codex:\nFix the cart")
    assert [turn["text"] for turn in world.turns(session)] == ["Fix the cart"]


def test_forked_sub_agents_replay_their_parent_but_count_it_once(world):
    parent = Codex(SHOP, day(0)).prompt("Review").run("make", "no", 2).tokens(5).tokens(5)
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent.id}}}
    children = [Codex(SHOP, day(n), source=source, forked_from_id=parent.id) for n in (1, 2)]
    for child in children:
        for row in parent.rows():
            child.write(row | {"timestamp": child.tick()})
        child.prompt("Your part").tokens(5).run("ls").tokens(8)
    hidden = parent.path.rename(world.root / "hidden")
    assert sum(each["failed_calls"] for each in world.sessions().values()) == 1
    hidden.rename(parent.path)
    counts = {
        key: (s["prompts"], s["tool_calls"], s["tokens"]["output"])
        for key, s in world.sessions().items()
    }
    assert counts == {parent.id: (1, 1, 5), children[0].id: (0, 1, 3), children[1].id: (0, 1, 3)}


def test_input_tokens_leave_out_cached_ones(world):
    session = Codex(SHOP).prompt("Go").tokens(10)
    assert world.sessions()[session.id]["tokens"] == {
        "input": 60,
        "output": 10,
        "cache_read": 40,
        "cache_write": 0,
    }
