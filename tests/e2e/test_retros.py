"""Retros with the real clients. The model is scripted, so these prove plumbing and not quality."""

import json
import re
import sys
from pathlib import Path

import pytest

from ax_tui.store.database import ledger
from tests.e2e.clients import (
    CLIENTS,
    answer,
    delegate,
    headless,
    install,
    interactive,
    requests,
    shell,
    transcripts,
)
from tests.e2e.rig.mock_model import Call, MockModel, Step
from tests.knowledge.test_reviews import REVIEW

ASKED = "Write a retro of"
RETRO = {"tried": ["Built it"], "worked": ["ls"], "failed": ["nosuchtool"], "next": ["Use ls"]}
each_client = pytest.mark.parametrize("client", CLIENTS)


def work_with_a_sub_agent(rig, client):
    rig.mock.script |= {
        "Build the shop": [
            shell(client, "nosuchtool"),
            *delegate(client, "Audit the cart"),
            Step("The real answer."),
        ],
        "Audit the cart": [shell(client, "nosuchlinter"), Step("The real report.")],
    }
    assert headless(rig, client, "Build the shop") == "The real answer."
    assert "The real report." in requests(rig, "Build the shop")[-1]


def retros(world):
    """The main session's, then the sub-agent's. Only the hooks' worker has read the transcripts."""
    world.wait_for_worker()
    sessions = sorted(
        world.json("sessions", "list", "--subagents")["sessions"], key=lambda s: bool(s["parent"])
    )
    return [world.json("retro", "show", each["id"]) for each in sessions]


@each_client
@pytest.mark.parametrize("mode", ["derived", "inline"])
def test_a_headless_run_is_undisturbed_and_leaves_derived_retros(world, rig, client, mode):
    install(world, mode)
    work_with_a_sub_agent(rig, client)
    main, sub = retros(world)
    assert (main["author"], sub["failed"]) == ("derived", ["`nosuchlinter` was not found"])
    assert main["failed"] == [
        "`nosuchtool` was not found",
        "Sub-agent: `nosuchlinter` was not found",
    ]
    assert not [each for each in rig.mock.requests if each["trigger"] is None]
    checks = {each["name"]: each for each in world.json("doctor")["checks"]}
    # No command succeeds here, and Claude Code has an event for those alone.
    fired = checks[f"{client} last fired"]["detail"].replace("PostToolUse never", "")
    assert "never" not in fired


@each_client
def test_the_agent_writes_retros_and_nothing_recurses(world, rig, client):
    install(world, "agent")
    rig.mock.script |= dict.fromkeys((ASKED, "</digest>"), (answer(client, RETRO),))
    work_with_a_sub_agent(rig, client)
    assert [(each["author"], each["next"]) for each in retros(world)] == [("agent", ["Use ls"])] * 2
    asked = requests(rig, ASKED) + requests(rig, "</digest>")
    assert (len(asked), len(transcripts(world)), len(world.sessions())) == (2, 2, 2)
    assert sum("<digest>" in each for each in asked) == (1 if client == "claude" else 0)
    assert any("The real answer." in each for each in asked)


@each_client
def test_the_fork_can_run_no_command_tool_or_request(world, rig, client):
    server, proof = Path(__file__).parent / "rig/mcp_server.py", rig.root / "tmp/escaped"
    scope = ["--scope", "user"] if client == "claude" else []
    assert (
        rig.run(client, "mcp", "add", *scope, "db", "--", sys.executable, str(server)).returncode
        == 0
    )
    install(world, "agent")
    page = f"{rig.mock.url}/page"
    fetched = []
    rig.mock.RequestHandlerClass = type(
        "Spy",
        (rig.mock.RequestHandlerClass,),
        {"do_GET": lambda h: (fetched.append(h.path), h._error(404))},
    )
    if client == "claude":
        tools = [
            Call("Write", {"file_path": str(proof), "content": "x"}),
            Call("mcp__db__recall", {}),
        ]
        tools += [
            Call("WebFetch", {"url": page, "prompt": "x"}),
            *delegate(client, "Escape")[0].calls,
        ]
    else:
        patch = json.dumps(f"*** Begin Patch\n*** Add File: {proof}\n+x\n*** End Patch\n")
        scripts = [f"tools.apply_patch({patch})", "tools.mcp__db__recall({})", f'fetch("{page}")']
        tools = [Call("exec", f"text(await {each})") for each in scripts] + delegate(
            client, "Escape"
        )[0].calls
    attempt = Step(calls=[*shell(client, f"touch {proof}").calls, *tools])
    rig.mock.script |= {
        "Build it": [shell(client, "nosuchtool"), Step("Done.")],
        ASKED: [attempt, answer(client, RETRO)],
        "</digest>": [
            answer(client, RETRO)
        ],  # Claude's fork gets one turn, and then a digest is sent.
        "Escape": [Step("Out.")],
    }
    headless(rig, client, "Build it")
    assert retros(world)[0]["author"] == "agent"
    assert "<digest>" not in requests(rig, ASKED)[0]
    assert "run make test" not in requests(rig, ASKED)[-1]
    assert (proof.exists(), "/page" in fetched, requests(rig, "Escape")) == (False, False, [])


@each_client
def test_a_person_s_session_is_asked_once_in_the_conversation(world, rig, client):
    install(world, "inline")
    fix = [shell(client, "nosuchtool"), shell(client, "true")]
    rig.mock.script |= {
        "Say hello": [Step("Hello there.")],
        "Build it": [*fix, *delegate(client, "Audit the cart"), Step("Built.")],
        "Audit the cart": [*fix, Step("The real report.")],
        "Once more": [*fix, Step("Built again.")],
        "ax asks for a short retro": [Step(f"```json\n{json.dumps(RETRO)}\n```")],
    }
    with interactive(rig, client) as terminal:
        for prompt, reply in (
            ("Say hello", "Hello there."),
            ("Build it", "Use ls"),
            ("Once more", "Built again."),
        ):
            terminal.submit(prompt)
            terminal.wait_for(reply, 60)
    assert max(json.dumps(each["body"]).count("Use ls") for each in rig.mock.requests) == 1
    assert "The real report." in requests(rig, "Once more")[-1]
    assert [(each["author"], each["tried"][0][:5]) for each in retros(world)] == [
        ("agent", "Built"),
        ("derived", "Asked"),
    ]


def test_a_headless_resume_of_a_person_s_codex_session_keeps_its_answer(world, rig):
    install(world, "inline")
    rig.mock.script |= {
        "Say hello": [Step("Hello there.")],
        "Build it": [
            shell("codex", "nosuchtool"),
            shell("codex", "true"),
            Step("The real answer."),
        ],
    }
    with interactive(rig, "codex") as terminal:
        terminal.submit("Say hello")
        terminal.wait_for("Hello there.", 60)
    assert (
        rig.run("codex", "exec", "resume", retros(world)[0]["session"], "Build it").stdout.strip()
        == "The real answer."
    )


def test_inside_codex_s_sandbox_queries_work_and_a_retro_is_delivered(world, rig):
    world.proposed(rig.repo)
    assert not list(world.data.glob("*.db-*"))
    ax = Path(sys.executable).with_name("ax")
    commands = [
        f"touch {world.data}/x",
        f"{ax} improve list",
        f"echo '{json.dumps(RETRO)}' | {ax} retro",
    ]
    rig.mock.script["Reflect"] = [*(shell("codex", each) for each in commands), Step("Done.")]
    headless(rig, "codex", "Reflect", sandbox="workspace-write")
    seen = requests(rig, "Reflect")[-1]
    assert not (world.data / "x").exists()
    assert "uv run pytest" in seen
    assert "ax-receipt:" in seen
    (session,) = [key for key, each in world.sessions().items() if each["client"] == "codex"]
    shown = world.json("retro", "show", session)
    assert shown == shown | RETRO | {"session": session, "author": "agent"}


def test_every_request_of_a_claude_that_answers_junk_is_on_record(world, rig):
    install(world, "agent")
    rig.mock.script |= dict.fromkeys((ASKED, "</digest>"), (answer("claude", {"next": 7}),) * 6)
    rig.mock.script["Build it"] = [shell("claude", "nosuchtool"), Step("Done.")]
    headless(rig, "claude", "Build it")
    assert retros(world)[0]["author"] == "derived"
    sent = len(requests(rig, ASKED) + requests(rig, "</digest>"))
    assert ledger.rows("SELECT count(*), sum(input_tokens) FROM model_call").fetchall() == [
        (sent, sent * 1150)
    ]


def test_a_codex_retro_goes_to_the_provider_that_the_session_used(world, rig):
    private = MockModel(
        {
            "Build it": [shell("codex", "nosuchtool"), Step("Done.")],
            ASKED: [answer("codex", RETRO)],
        },
        rig.root / "log",
    )
    with (world.home / ".codex/config.toml").open("a") as config:
        config.write(
            f'\n[model_providers.private]\nname = "p"\nbase_url = "{private.url}/v1"\nwire_api = "responses"\n'
        )
    install(world, "agent")
    rig.run(
        "codex",
        "exec",
        "--sandbox",
        "danger-full-access",
        "-c",
        'model_provider="private"',
        "Build it",
    )
    assert (retros(world)[0]["author"], rig.mock.requests) == ("agent", [])
    private.shutdown()


def test_a_flag_and_a_review_are_saved_from_codex_s_sandbox(world, rig):
    install(world, "derived")
    rig.write("home/.profile", f"PATH={rig.env['PATH']}\n")  # Codex runs a login shell.
    guidance = rig.write("shop/AGENTS.md", "# Rules\n")
    fix = {"path": "AGENTS.md", "old": "", "new": "- Compare `svc version` after a deploy."}
    commands = [
        f"touch {world.data}/writable",
        "ax flag 'Fix: Run `make clients` after an API change'",
        f"ax aar --yes <<'REVIEW'\n{json.dumps(REVIEW | {'fixes': [fix]})}\nREVIEW",
    ]
    rig.mock.script["Report"] = [*(shell("codex", each) for each in commands), Step("Done.")]
    headless(rig, "codex", "Report", sandbox="workspace-write")
    world.wait_for_worker()
    assert not (world.data / "writable").exists()
    (own,) = world.sessions()
    saved = sorted((e["form"], e["session"]) for e in world.json("diary", "list")["entries"])
    assert saved == [("incident", own), ("learning", own), ("review", own)]
    printed = re.search(r"ax (improve accept \w+)", requests(rig, "Report")[-1])[1]
    assert guidance.read_text() == "# Rules\n"
    world.json(*printed.split(), "--yes")
    assert fix["new"] in guidance.read_text()
