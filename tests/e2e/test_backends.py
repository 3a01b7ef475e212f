"""The real clients as back ends, on the set-ups that people have. The model is scripted."""

import json
import os
import sys
from pathlib import Path

import pytest

from ax_tui.clients.claude.backend import Claude
from ax_tui.clients.models.asking import ask, backend_named
from ax_tui.clients.models.backend import ModelError, Unusable
from ax_tui.clients.models.schema import strict_schema
from ax_tui.store.database import open_store
from tests.e2e.clients import CLIENTS, answer
from tests.e2e.rig.mock_model import Step
from tests.e2e.rig.runner import DUMMY_KEY
from tests.support.models import DECODED, REPORT, Point, Report, prose

ASKED = "Make a report"
TEXT = json.dumps(REPORT)


@pytest.fixture(autouse=True)
def inside_the_rig(rig):
    os.environ |= rig.env
    open_store()


def asked(client, prompt=ASKED, **options):
    return ask(backend_named(client), "test", prompt, Report, attempts=1, **options)


def decline_the_key(rig):
    state = {"customApiKeyResponses": {"approved": [], "rejected": [DUMMY_KEY[-20:]]}}
    rig.write("home/.claude.json", json.dumps(state))


@pytest.mark.parametrize("client", CLIENTS)
def test_a_long_prompt_and_a_nested_schema_arrive_whole(rig, client):
    rig.mock.script[ASKED], paid = [answer(client, REPORT)], []
    prompt = prose(100_000 - len(ASKED)) + ASKED
    assert asked(client, prompt, on_usage=lambda *tokens: paid.append(tokens)) == DECODED
    (body,) = [each["body"] for each in rig.mock.requests]
    assert json.dumps(prompt)[1:-1] in json.dumps(body)
    sent = (
        body["tools"][-1]["input_schema"]
        if client == "claude"
        else body["text"]["format"]["schema"]
    )
    assert (sent, paid) == (strict_schema(Report), [(1150 if client == "claude" else 1100, 20)])


@pytest.mark.parametrize(
    "settings", [{}, {"verbose": True}, {"viewMode": "verbose"}, {"viewMode": "focus"}]
)
def test_claude_answers_by_tool_or_in_text_in_one_request_whatever_its_view(rig, settings):
    rig.write("home/.claude/settings.json", json.dumps(settings))
    fenced = Step(f"Here:\n```json\n{TEXT}\n```", think='Perhaps {"points": []}')
    for step in (answer("claude", REPORT), Step(TEXT), fenced):
        rig.mock.script[ASKED] = [step]
        assert asked("claude") == DECODED
    assert len(rig.mock.requests) == 3


def test_claude_may_leave_out_a_field_that_has_a_default(rig):
    rig.mock.script[ASKED] = [answer("claude", {"points": [{"title": "Short"}]})]
    assert (asked("claude"), len(rig.mock.requests)) == (Report([Point("Short")]), 1)


def test_what_a_forked_session_once_said_is_not_taken_for_the_answer(rig):
    rig.mock.script |= {"Earlier": [Step(TEXT)], ASKED: [Step("I would rather not.")]}
    session = json.loads(rig.run("claude", "-p", "--output-format", "json", "Earlier").stdout)
    with pytest.raises(Unusable, match="no JSON"):
        ask(Claude(fork_of=session["session_id"]), "test", ASKED, Report, attempts=1)


@pytest.mark.parametrize("place", ["environment", "settings"])
def test_a_declined_key_is_not_billed(rig, place):
    os.environ["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-login"
    if place == "settings":
        env = {"ANTHROPIC_API_KEY": os.environ.pop("ANTHROPIC_API_KEY")}
        rig.write("home/.claude/settings.json", json.dumps({"env": env}))
    rig.mock.script[ASKED] = [answer("claude", REPORT)]
    asked("claude")
    decline_the_key(rig)
    asked("claude")
    assert [each["signed_with"] for each in rig.mock.requests] == [["x-api-key"], ["authorization"]]


def test_a_declined_key_with_no_login_is_explained(rig):
    decline_the_key(rig)
    with pytest.raises(ModelError, match=r"Not logged in.*which you declined"):
        asked("claude")
    assert rig.mock.requests == []


def test_codex_starts_no_mcp_server_whatever_its_name(rig):
    started, server = rig.root / "started", Path(__file__).parent / "rig/mcp_server.py"
    command = json.dumps(["-c", f"echo >> {started}; exec {sys.executable} {server}"])
    with (rig.home / ".codex/config.toml").open("a") as config:
        for name in ("db", "docs.example.com", "@org/tools", 'a "b"=c'):
            config.write(f'\n[mcp_servers.{json.dumps(name)}]\ncommand = "sh"\nargs = {command}\n')
    rig.mock.script[ASKED] = [answer("codex", REPORT)]
    assert (asked("codex"), started.exists()) == (DECODED, False)
    rig.run("codex", "exec", ASKED)
    assert len(started.read_text().splitlines()) > 1


def test_terms_name_the_rig_s_model_and_codex_s_login(rig):
    host = rig.mock.url.removeprefix("http://")
    assert [
        (each.provider, each.payer) for each in (backend_named(c).terms() for c in CLIENTS)
    ] == [
        (f"{host}, through your `claude`", "the API key in ANTHROPIC_API_KEY"),
        (f"{host}, through your `codex`", "the API key in MOCK_API_KEY"),
    ]
    rig.run("codex", "login", "--with-api-key", stdin=DUMMY_KEY)
    with (rig.home / ".codex/config.toml").open("a") as config:
        config.write("requires_openai_auth = true\n")
    del os.environ["MOCK_API_KEY"]
    assert backend_named("codex").terms().payer == "the API key that `codex` is logged in with"
    assert rig.mock.requests == []
