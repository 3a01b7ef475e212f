import asyncio
import http.client
import json
import os
import re
import sys
import threading
import tomllib
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from ax_tui.ui.mcp.calls import MAX_CHARACTERS, Calls
from ax_tui.ui.mcp.server import new_server
from tests.support.advisor import correct, needs_gepa, turn_on
from tests.support.transcripts import Claude, day
from tests.support.world import tree


@asynccontextmanager
async def connected(server=None):
    async with Client(server or new_server(Calls())) as client:

        async def call(name, **arguments):
            result = await client.call_tool(f"ax_{name}", arguments)
            return result.content[0].text if result.is_error else result.structured_content

        call.client = client
        yield call


async def test_the_ten_tools_give_what_the_commands_give(world, here):
    session = Claude(here, day(9)).prompt("Why are refunds skipped?").run("ls", "a.py")
    world.ingest()
    async with connected() as call:
        tools = (await call.client.list_tools()).tools
        assert {e.name for e in tools if e.annotations.read_only_hint} == {
            f"ax_{name}" for name in ("recall", "sessions", "context", "traces", "status")
        }
        assert await call("recall", query="refunds") == world.json("recall", "refunds")
        assert await call("sessions") == world.json("sessions", "here")
        assert await call("context") == world.json("project", "context")
        assert (await call("sessions", session=session.id, turn=2))["turns"][1]["output"] == "a.py"
        saved = await call("retro", next=["Check the filter"], session=session.id)
        assert saved == world.json("retro", "show", session.id)
        flagged = await call("flag", text="Fix: Run `make clients` after an API change")
        assert flagged["proposals"] == [each["sig"] for each in world.proposals()]
        assert (
            "make clients"
            in (await call("ask", question="What follows an API change?"))["sources"][0]["text"]
        )
        assert (await call("feedback", score=1))["trace_index"] == 1
        assert await call("traces") == world.json("advisor", "traces")
        assert (await call("status"))["with_feedback"] == 1
        assert (len(tools), "Too few traces" in await call("optimize")) == (10, True)


async def test_bad_input_and_a_damaged_store_are_tool_errors(world):
    async with connected() as call:
        assert "no trace" in await call("feedback", score=1)
        assert "less than or equal to 1" in await call("feedback", score=2)
        assert "`repo`" in await call("context")
        assert "which session" in await call("retro", next=["x"])
        (world.data / "ledger.db").write_text("junk" * 999)
        assert "ledger.db" in await call("status")


async def test_output_is_bounded(world, here):
    for number in range(30):
        world.json("advisor", "ask", f"{number} " + "long " * 390)
    async with connected() as call:
        result = await call("traces", limit=30)
    assert (result["truncated"], result["traces"][0]["trace_index"]) == (True, 30)
    assert len(json.dumps(result, ensure_ascii=False)) <= MAX_CHARACTERS


@needs_gepa
async def test_optimize_reports_progress_and_can_be_cancelled(world, server):
    turn_on(world, server)
    correct(world)
    works, is_asked, release, steps = server.reply, threading.Event(), threading.Event(), []
    server.reply = lambda prompt: is_asked.set() or (release.wait(120) and 500)

    async def note(done, total, message):
        steps.append(message)

    stdio = StdioServerParameters(
        command=sys.executable, args=["-m", "ax_tui", "mcp"], env=dict(os.environ)
    )
    async with connected(stdio) as call:
        hanging = asyncio.ensure_future(call("optimize"))
        await asyncio.to_thread(is_asked.wait, 60)
        assert (await call("status"))["traces"] == 6
        hanging.cancel()
        server.reply = works
        for _ in range(100):
            result = await call.client.call_tool("ax_optimize", {}, progress_callback=note)
            if not result.is_error:
                break
            await asyncio.sleep(0.1)
    release.set()
    assert (result.structured_content["kept"], "Comparing on held-out cases" in steps) == (
        True,
        True,
    )


def serving(world, *flags):
    process = world.spawn("mcp", "--http", "--port", "0", *flags)
    return process, int(re.search(rb":(\d+)/mcp", process.stderr.readline())[1])


async def test_http_wants_the_token_its_own_host_and_no_foreign_origin(world, here):
    process, port = serving(world)
    token = {"Authorization": f"Bearer {(world.data / 'mcp.token').read_text()}"}

    def status(path, headers):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    try:
        assert [
            status("/healthz", {}),
            status("/mcp", {}),
            status("/mcp", {"Authorization": "Bearer x"}),
        ] == [*(200, 401, 401)]
        for foreign in (
            {"Host": "evil.example"},
            {"Origin": "http://evil.example"},
            {"Origin": "null"},
        ):
            assert (status("/mcp", token | foreign), status("/healthz", foreign)) == (403, 403)
        transport = streamable_http_client(
            f"http://127.0.0.1:{port}/mcp", http_client=httpx2.AsyncClient(headers=token)
        )
        async with connected(transport) as call:
            await call("flag", text="Fix: Run `make clients` after an API change")
    finally:
        process.terminate()
    assert (process.wait(60), world.json("diary", "verify")["entries"]) == (0, 2)


def test_http_exits_when_idle(world):
    assert serving(world, "--idle-minutes", "0.005")[0].wait(60) == 0


@pytest.mark.parametrize(
    "toml",
    [
        None,
        b'model = "x"\n',
        b'\xef\xbb\xbf# Mine\r\n[mcp_servers.db]\r\ncommand = "db" # note\r\n\r\n[tui]\r\na = 1\r\n',
    ],
)
def test_install_registers_it_and_uninstall_leaves_the_files_as_they_were(world, toml):
    state, config = world.home / ".claude.json", world.home / ".codex/config.toml"
    if toml:
        config.write_bytes(toml)
        state.write_text(
            json.dumps(
                {"mcpServers": {"db": {"command": "db"}}, "theme": "é"},
                indent=2,
                ensure_ascii=False,
            )
        )
    before = tree(world.home)
    world.json("install", "--yes")
    own = json.loads(state.read_text())["mcpServers"]["ax"]
    theirs = tomllib.loads(config.read_text("utf-8-sig"))["mcp_servers"]["ax"]
    assert (own["args"][-1], own["env"]["AX_DATA_DIR"], theirs["env"]) == (
        "mcp",
        str(world.data),
        own["env"],
    )
    world.json("uninstall", "--yes")
    assert tree(world.home) == before


def test_a_server_of_the_user_s_and_a_broken_file_are_left_alone(world):
    state, config = world.home / ".claude.json", world.home / ".codex/config.toml"
    state.write_text('{"mcpServers": {"ax": {"command": "theirs"}}}')
    config.write_text("broken = [")
    result = world.run("install", "--yes")
    assert (result.code, "not valid" in " ".join(result.out.split())) == (0, True)
    assert ("theirs" in state.read_text(), config.read_text()) == (True, "broken = [")


def test_what_was_added_after_the_server_s_table_survives_a_renewal_and_an_uninstall(world):
    config, mine = world.home / ".codex/config.toml", '# For work\n[profiles.work]\nmodel = "x"\n'
    world.json("install", "--yes")
    config.write_text(config.read_text() + mine)
    world.json("config", "models.optimize_seconds", 1000)
    world.json("install", "--yes")
    assert "tool_timeout_sec = 1030" in config.read_text()
    world.json("uninstall", "--yes")
    assert config.read_text() == mine
