"""Both clients find the server that `ax install` registered, and it knows which session is calling."""

import json

import pytest

from tests.e2e.clients import CLIENTS, headless, install, requests, shell
from tests.e2e.rig.mock_model import Call, Step
from tests.support.transcripts import Claude


def tool(client, name, **arguments):
    if client == "claude":
        return Step(calls=[Call(f"mcp__ax__ax_{name}", arguments)])
    return Step(
        calls=[Call("exec", f"text(await tools.mcp__ax__ax_{name}({json.dumps(arguments)}));")]
    )


def find_tools(client):
    """Codex does not wait for a server to start, and a scripted model is quicker than any real one."""
    if client == "claude":
        return Step(calls=[Call("ToolSearch", {"query": "+ax", "max_results": 10})])
    return shell(client, "sleep 8")


@pytest.mark.parametrize("client", CLIENTS)
def test_an_agent_queries_and_feeds_ax_in_mid_session(world, rig, client):
    earlier = Claude(rig.repo).prompt("Why does the exporter skip refunds?")
    install(world, "derived")
    world.ingest()
    rig.mock.script["Build it"] = [
        find_tools(client),
        tool(client, "recall", query="refunds"),
        tool(client, "flag", text="Fix: Run `make clients` after an API change"),
        tool(client, "ask", question="What follows an API change?"),
        tool(client, "feedback", score=1),
        tool(client, "retro", next=["Check the filter"]),
        Step("Done."),
    ]
    headless(rig, client, "Build it", sandbox="workspace-write")
    assert "exporter" in requests(rig, "Build it")[-1]
    (own,) = world.sessions().keys() - {earlier.id}
    written = {each["form"]: each["session"] for each in world.json("diary", "list")["entries"]}
    assert (written["incident"], written["retro"], "feedback" in written) == (own, own, True)
