import pytest

from tests.support.transcripts import Claude, day

SHOP = "/srv/shop"


def said(world, session, kind="prompt"):
    return [turn["text"] for turn in world.turns(session) if turn["kind"] == kind]


def test_only_a_person_s_words_are_prompts(world):
    session = Claude(SHOP).prompt("<ide_opened_file>a.py</ide_opened_file>\nFix the cart")
    session.prompt("Always use tabs", isMeta=True).prompt(
        "Summary of it all", isCompactSummary=True
    )
    session.prompt("<task-notification>done</task-notification>\nRead the output file")
    session.prompt("<local-command-stdout>Bye</local-command-stdout>").prompt(
        "<bash-input>ls</bash-input>"
    )
    session.prompt("<command-name>/exit</command-name>").prompt(
        "Implement the following plan:\n# Tax"
    )
    session.prompt(
        "<command-message>ship</command-message><command-name>/ship</command-name><command-args>v2</command-args>"
    )
    session.prompt("<div> is empty<system-reminder>Be brief</system-reminder>")
    assert said(world, session) == ["Fix the cart", "/ship v2", "<div> is empty"]


@pytest.mark.parametrize("with_attachment", [False, True])
def test_text_typed_mid_turn_counts_once(world, with_attachment):
    session = (
        Claude(SHOP).prompt("Start").row("queue-operation", operation="enqueue", content="Use pnpm")
    )
    session.row("queue-operation", operation="remove")
    world.ingest()
    if with_attachment:
        session.row("attachment", attachment={"type": "queued_command", "prompt": "Use pnpm"})
    session.row("queue-operation", operation="enqueue", content="Later")
    session.row("queue-operation", operation="dequeue").prompt("Later")
    assert said(world, session) == ["Start", "Use pnpm", "Later"]


def test_a_streamed_reply_counts_its_final_usage_once(world):
    session = (
        Claude(SHOP).prompt("Go").reply({"type": "text", "text": "a"}, "msg_1", output_tokens=1)
    )
    world.ingest()
    session.reply({"type": "text", "text": "b"}, "msg_1", output_tokens=90)
    assert world.sessions()[session.id]["tokens"] == {
        "input": 7,
        "output": 90,
        "cache_read": 0,
        "cache_write": 0,
    }


def test_only_real_failures_count_as_failed(world):
    session = Claude(SHOP).prompt("Go").run("make", "boom", 2)
    for text in (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse staging",
        "Permission to use Bash with command rm x has been denied.",
        "<tool_use_error>Sibling tool call errored</tool_use_error>",
    ):
        session.tool("Bash", {"command": "x"}, text, failed=True)
    outcomes = [turn["outcome"] for turn in world.turns(session) if turn["kind"] == "call"]
    assert outcomes == ["failed", "rejected", "denied", "cancelled"]
    assert said(world, session) == ["Go", "Use staging"]


def test_all_three_sub_agent_layouts_and_progress_rows(world):
    parent = Claude(SHOP).prompt("Delegate")
    in_folder, beside, gone = parent.subagent(), parent.subagent(), parent.subagent()
    beside.path = parent.path.with_name(beside.path.name)
    for child in (in_folder, beside, gone):
        child.prompt(f"Task {child.id}").run("ls")
        for row in child.rows():
            parent.row(
                "progress", data={"type": "agent_progress", "agentId": child.id, "message": row}
            )
    gone.path.unlink()
    parent.last, parent.envelope["isSidechain"] = None, True
    parent.prompt("Inline task").run("ls")
    found = world.sessions()
    own = found.pop(parent.id)
    assert (own["prompts"], own["tool_calls"]) == (1, 0)
    assert [(s["parent"], s["prompts"], s["tool_calls"]) for s in found.values()] == [
        (parent.id, 0, 1)
    ] * 4


@pytest.mark.parametrize("names_origin", [True, False])
def test_a_copy_keeps_rows_only_until_the_original_is_known(world, names_origin):
    original = Claude(SHOP, day(0)).prompt("First").run("make")
    fork = original.fork(names_origin).prompt("Second")
    hidden = original.path.rename(world.root / "hidden")
    assert said(world, fork) == ["First", "Second"]
    hidden.rename(original.path)
    found = world.sessions()
    assert (said(world, original), said(world, fork)) == (["First"], ["Second"])
    assert (found[fork.id]["parent"], found[fork.id]["tokens"]["output"]) == (None, 0)


def test_a_resumed_file_that_opens_with_the_old_session(world):
    old = Claude(SHOP, day(0)).prompt("Old")
    resumed = Claude(SHOP, day(1)).write(old.rows()[0]).prompt("New")
    assert (said(world, old), said(world, resumed)) == (["Old"], ["New"])
