"""The back ends on the set-ups that people have. tests/e2e repeats some with the real clients."""

import json
import os
import signal
import threading
import time
import tomllib

import pytest

from ax_tui.clients.models import budget
from ax_tui.clients.models.asking import ask, backend_named, estimate_tokens, installed_clients
from ax_tui.clients.models.backend import Cancelled, ModelError, PromptTooLong, Terms, Unusable
from ax_tui.store.database import ledger, open_store
from tests.support.models import DECODED, REPORT, Report, fake_claude, fake_client, prose

TEXT = json.dumps(REPORT)
KEY = "dummy-key-0123456789-abcdefghij"
RESULT = {"type": "result", "usage": {"input_tokens": 90, "output_tokens": 9}}
ANSWERS = f"print(json.dumps({RESULT | {'structured_output': REPORT}}))"
CODEX = f"""
if "features" in sys.argv: print("shell_tool stable true")
elif "mcp" in sys.argv: print(os.environ.get("SERVERS", "[]"))
else: print(json.dumps({{"item": {{"type": "agent_message", "text": {TEXT!r}}}}}))
"""


@pytest.fixture(autouse=True)
def a_store_and_no_client(world):
    open_store()
    os.environ["PATH"] = str(world.root / "bin")


@pytest.fixture
def tiny(server):
    server.reply = TEXT
    return f"{server.url}#tiny"


def asked(name, prompt="Report", profile=None, **options):
    return ask(backend_named(name, profile), "test", prompt, Report, **options)


def recorded():
    return ledger.rows("SELECT input_tokens, output_tokens FROM model_call").fetchall()


def decline(folder):
    folder.mkdir(exist_ok=True)
    state = {"customApiKeyResponses": {"rejected": [KEY[-20:]]}, "history": "\ud83d"}
    (folder / ".claude.json").write_text(json.dumps(state))


def test_a_nested_shape_becomes_one_strict_schema(server, tiny):
    assert asked(tiny) == DECODED
    point = {
        "type": "object",
        "properties": {
            "title": {"type": "string"},
            "default": {"type": "string", "enum": ["drop", "keep"]},
            "turns": {"type": "array", "items": {"type": "integer"}},
            "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        },
        "required": ["title", "default", "turns", "note"],
        "additionalProperties": False,
    }
    assert server.requests[0]["response_format"]["json_schema"]["schema"] == {
        "type": "object",
        "properties": {"points": {"type": "array", "items": point}},
        "required": ["points"],
        "additionalProperties": False,
    }


def test_every_paid_attempt_is_reported(server, tiny):
    replies, paid = iter(['{"other": 1}', TEXT, 503]), []
    server.reply = lambda prompt: next(replies)
    assert asked(tiny, on_usage=lambda *tokens: paid.append(tokens)) == DECODED
    with pytest.raises(ModelError, match="HTTP 503"):
        asked(tiny, "é" * 450, on_usage=lambda *tokens: paid.append(tokens))
    assert paid == [(700, 30)] * 2
    assert (estimate_tokens(backend_named(tiny), "é" * 450), recorded()[-1]) == (400, (400, 0))


def test_a_timeout_replaces_the_setting(world, server, tiny):
    world.json("config", "models.timeout_seconds", "1")
    server.reply = lambda prompt: time.sleep(1.3) or TEXT
    assert asked(tiny, timeout=30) == DECODED
    with pytest.raises(ModelError, match="no answer within 1 seconds"):
        asked(tiny, timeout=30, within=1)


@pytest.mark.parametrize(
    ("block", "result"),
    [
        ({"type": "text", "text": "Here it is."}, {"structured_output": REPORT}),
        ({"type": "text", "text": TEXT}, {"is_error": True}),
        ({"type": "text", "text": f"On {{this}}:\n```json\n{TEXT}\n```"}, {"is_error": True}),
        ({"type": "tool_use", "name": "StructuredOutput", "input": REPORT}, {"is_error": True}),
    ],
)
def test_claude_s_answer_is_found_among_its_events(world, block, result):
    events = [
        {"type": "system", "message": "Starting"},
        {"type": "assistant", "message": {"content": [block]}},
        {"type": "user", "message": {"content": "Call the tool."}},
        RESULT | result,
    ]
    fake_claude(world, f"print(json.dumps({events}))")
    assert (asked("claude"), recorded()) == (DECODED, [(90, 9)])


def test_only_the_profile_that_declined_a_key_goes_without_it(world):
    calls, work = fake_claude(world, ANSWERS), world.root / "work"
    os.environ["ANTHROPIC_API_KEY"] = KEY
    asked("claude")
    decline(world.home)
    asked("claude")
    os.environ["CLAUDE_CONFIG_DIR"] = str(work)
    asked("claude")
    decline(work)
    asked("claude")
    assert [KEY in json.dumps(each) for each in calls()] == [True, False, True, False]


def test_codex_s_servers_are_switched_off_whatever_their_names(world):
    names = ["db", "docs.example.com", 'a "b"=c\\', "😀"]
    os.environ["SERVERS"] = json.dumps([{"name": name} for name in names])
    calls = fake_client(world, "codex", CODEX)
    assert asked("codex") == DECODED
    (setting,) = [each for each in calls()[-1]["argv"] if each.startswith("mcp_servers")]
    assert tomllib.loads(setting) == {"mcp_servers": {name: {"enabled": False} for name in names}}


@pytest.mark.parametrize(
    "inside", ["Codex.app/Contents/Resources", "ChatGPT.app/Contents/Resources/codex-cli/bin"]
)
def test_the_codex_inside_the_macos_app_is_found(world, inside):
    calls = fake_client(world, "codex", CODEX)
    program = world.home / "Applications" / inside / "codex"
    program.parent.mkdir(parents=True)
    (world.root / "bin/codex").rename(program)
    assert (installed_clients(), asked("codex")) == (["codex"], DECODED)
    assert calls()[-1]["argv"][0].startswith(("/Applications/", str(program)))


@pytest.mark.parametrize("ending", [Cancelled, KeyboardInterrupt])
def test_an_ended_call_leaves_no_child_and_no_mark_against_the_model(world, ending):
    pid, cancel = world.root / "pid", threading.Event()
    calls = fake_claude(world, f"open({str(pid)!r}, 'w').write(str(os.getpid())); time.sleep(60)")

    def end():
        while not (pid.exists() and pid.read_text()):
            time.sleep(0.01)
        cancel.set() if ending is Cancelled else os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    for _ in range(4):
        threading.Thread(target=end, daemon=True).start()
        with pytest.raises(ending):
            asked("claude", cancel=cancel)
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid.read_text()), 0)
        pid.unlink()
        cancel.clear()
    signal.signal(signal.SIGINT, before)
    assert (len(calls()), budget.last_call()) == (4, None)


def test_a_call_to_a_server_can_be_cancelled(server, tiny):
    cancel = threading.Event()
    server.reply = lambda prompt: cancel.set() or time.sleep(1) or TEXT
    for _ in range(2):
        with pytest.raises(Cancelled):
            asked(tiny, cancel=cancel)
    assert (len(server.requests), len(recorded())) == (1, 1)


@pytest.mark.parametrize(
    ("pages", "context"),
    [
        ({}, None),
        ({"/v1/models": {"data": [{"id": "tiny", "max_model_len": 8192}]}}, 8192),
        ({"/props": {"default_generation_settings": {"n_ctx": 2048}}}, 2048),
        ({"/api/ps": {"models": [{"name": "tiny:latest", "context_length": 4096}]}}, 4096),
        ({"/api/ps": {"models": []}, "/api/show": {"parameters": "top_k 9\nnum_ctx  900"}}, 900),
        ({"/api/ps": {"models": [{"name": "big", "context_length": 9}]}, "/api/show": {}}, None),
        ({"/api/v0/models": {"data": [{"id": "tiny", "loaded_context_length": 512}]}}, 512),
        ({"/api/v0/models": {"data": [{"id": "tiny", "max_context_length": 131072}]}}, None),
        ({"/props": {"error": "Unexpected endpoint"}, "/api/ps": "<html>"}, None),
    ],
)
def test_a_server_s_context_is_known_where_it_tells(server, pages, context):
    server.pages |= pages
    assert (backend_named(server.url).context_tokens(), server.requests) == (context, [])


def test_a_client_s_context_is_not_known():
    assert [backend_named(each).context_tokens() for each in ("claude", "codex")] == [None, None]


def test_a_prompt_that_cannot_fit_is_not_sent_and_thinking_gets_the_room_that_is_left(server, tiny):
    asked(tiny, answer_tokens=2_000)
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 4096}}
    for _ in range(4):
        with pytest.raises(PromptTooLong, match=r"4,096 tokens.*--ctx-size") as raised:
            asked(tiny, prose(30_000))
    asked(tiny, prose(3_000))
    assert [each["max_tokens"] for each in server.requests] == [
        10_000,
        4096 - estimate_tokens(backend_named(tiny), prose(3_000)),
    ]
    assert (raised.value.context_tokens, recorded()[1:5]) == (4096, [(0, 0)] * 4)


@pytest.mark.parametrize(
    ("characters", "cut_at"), [(100_000, 4096), (13_000, 4096), (30_000, 5000)]
)
def test_an_answer_to_a_cut_prompt_is_paid_for_and_never_used(server, tiny, characters, cut_at):
    server.cut_at, paid = cut_at, []
    for _ in range(4):
        with pytest.raises(PromptTooLong) as raised:
            asked(tiny, prose(characters), on_usage=lambda *tokens: paid.append(tokens))
    assert (raised.value.context_tokens, paid) == (cut_at, [(cut_at, 30)] * 4)


def test_a_prompt_that_was_pushed_out_by_the_answer_is_noticed_once_the_model_is_loaded(
    server, tiny
):
    loaded = {"/api/ps": {"models": [{"name": "tiny", "context_length": 1020}]}}
    server.reply = lambda prompt: server.pages.update(loaded) or TEXT
    with pytest.raises(PromptTooLong) as raised:
        asked(tiny, prose(3_000))
    assert raised.value.context_tokens == 1020


def test_a_prompt_that_takes_few_tokens_for_its_size_is_not_taken_for_cut(server, tiny):
    server.cut_at = 900
    assert asked(tiny, ("=" * 79 + "\n" + " " * 40 + "passed\n") * 300) == DECODED


@pytest.mark.parametrize(
    ("error", "context"),
    [
        ("This model's maximum context length is 8192 tokens. You requested 31000 tokens.", 8192),
        ({"message": "the request exceeds the available context size", "n_ctx": 2048}, 2048),
        ("Trying to keep 31000 tokens. The model is loaded with context length of only 4096", 4096),
        ("The prompt is greater than the context length (n_keep: 31000>= n_ctx: 7424).", 7424),
        ({"code": "context_length_exceeded"}, 15_050),
    ],
)
def test_a_refusal_for_length_tells_the_context(server, tiny, error, context):
    server.reply = (400, {"error": error})
    with pytest.raises(PromptTooLong) as raised:
        asked(tiny, "word " * 18_000)
    assert (raised.value.context_tokens, recorded()) == (context, [(0, 0)])


@pytest.mark.parametrize(
    ("error", "limit"),
    [
        (
            "'max_tokens' is not supported. Use 'max_completion_tokens'.",
            ("max_completion_tokens", 9200),
        ),
        ("max_tokens is too large: at most 4096 completion tokens.", ("max_tokens", 1200)),
        ("'max_tokens' is too large. The maximum context length is 4096", ("max_tokens", 3994)),
    ],
)
def test_a_refused_limit_is_put_right_within_one_attempt(server, tiny, error, limit):
    replies = iter([(400, {"error": error}), TEXT])
    server.reply = lambda prompt: next(replies)
    assert (asked(tiny), recorded()) == (DECODED, [(700, 30)])
    assert [each for each in server.requests[1].items() if "max" in each[0]] == [limit]


@pytest.mark.parametrize(
    "message",
    [
        {"content": f'<think>Perhaps {{"points": []}}?</think>\n{TEXT}'},
        {"content": f'Perhaps\n```json\n{{"points": []}}\n```\n</think>{TEXT}'},
        {"content": TEXT, "reasoning": '{"points": []}'},
        {"content": "", "reasoning_content": TEXT},
    ],
)
def test_thinking_is_not_taken_for_the_answer(server, tiny, message):
    server.reply = {"message": message, "finish_reason": "stop"}
    assert asked(tiny) == DECODED


@pytest.mark.parametrize(
    ("message", "step"),
    [
        ({"content": None, "reasoning": "Hmm"}, "Turn its thinking down"),
        ({"content": '<think>{"points": []}'}, "Turn its thinking down"),
        ({"content": TEXT[:20]}, "Check the server's limit"),
    ],
)
def test_an_answer_that_ran_out_of_tokens_says_so_and_is_not_retried(server, tiny, message, step):
    server.reply = {"message": message, "finish_reason": "length"}
    with pytest.raises(Unusable, match=f"reached its token limit.*{step}"):
        asked(tiny)
    assert recorded() == [(700, 30)]


def test_a_server_s_only_model_needs_no_name(server, tiny):
    server.pages["/v1/models"]["data"].append({"id": "text-embedding-nomic"})
    assert (asked(server.url), server.requests[0]["model"]) == (DECODED, "tiny")


def test_a_missing_or_unknown_name_lists_the_models(server):
    server.pages["/v1/models"]["data"].append({"id": "big:8b"})
    server.reply = (404, {"error": {"message": "model 'huge' not found"}})
    choices = f"{server.url} has tiny, big:8b. Name one, as in {server.url}#tiny"
    for name, cause in (("", "No model is named."), ("#huge", "There is no model 'huge'.")):
        with pytest.raises(ModelError) as raised:
            asked(server.url + name)
        assert str(raised.value) == f"{cause} {choices}."
    assert backend_named(server.url).fault() == f"No model is named. {choices}"
    server.pages["/v1/models"]["data"] = None
    with pytest.raises(ModelError, match=r"lists no models\. Load one"):
        asked(server.url)


def test_a_wrong_path_is_not_taken_for_a_wrong_name(server):
    with pytest.raises(ModelError, match=r"HTTP 404.*Check the URL"):
        asked(f"{server.url}/chat#tiny")


@pytest.mark.parametrize(
    ("env", "provider", "payer"),
    [
        (
            {},
            "Anthropic",
            "your Claude login (its plan's usage limits, or a Console account's credit)",
        ),
        ({"ANTHROPIC_API_KEY": KEY}, "Anthropic", "the API key in ANTHROPIC_API_KEY"),
        ({"CLAUDE_CODE_USE_BEDROCK": "1"}, "Amazon Bedrock", "your AWS account"),
        (
            {
                "CLAUDE_CODE_USE_BEDROCK": "0",
                "ANTHROPIC_BASE_URL": f"https://me:{KEY}@gateway.example.com/{KEY}",
                "ANTHROPIC_AUTH_TOKEN": KEY,
            },
            "gateway.example.com",
            "the account behind ANTHROPIC_AUTH_TOKEN",
        ),
    ],
)
@pytest.mark.parametrize("place", ["environment", "settings"])
def test_claude_s_terms(world, place, env, provider, payer):
    if place == "settings":
        (world.home / ".claude/settings.json").write_text(json.dumps({"env": env}))
    else:
        os.environ |= env
    terms = Terms(f"{provider}, through your `claude`", payer, "claude")
    assert backend_named("claude").terms() == terms


def test_a_declined_key_is_not_named_as_the_payer(world):
    os.environ["ANTHROPIC_API_KEY"] = KEY
    decline(world.home)
    assert backend_named("claude").terms().payer.startswith("your Claude login")


OWN = 'model_provider = "own"\n[model_providers.own]\nbase_url = "https://llm.example.com/v1"\n'


@pytest.mark.parametrize(
    ("config", "status", "provider", "payer"),
    [
        ("", "Logged in using ChatGPT", "OpenAI", "your ChatGPT login"),
        ("", f"API key configured - {KEY}", "OpenAI", "the API key that `codex` is logged in with"),
        ("", "Something new", "OpenAI", "the account that `codex` is logged in to, if any"),
        (f'{OWN}env_key = "OWN_KEY"', "", "llm.example.com", "the API key in OWN_KEY"),
        (
            f'{OWN}env_key = "{KEY}"',
            "",
            "llm.example.com",
            "your account at llm.example.com, or whoever runs it",
        ),
        (
            "oops",
            "",
            "the provider in ~/.codex/config.toml (ax cannot read it)",
            "your account there",
        ),
    ],
)
def test_codex_s_terms(world, config, status, provider, payer):
    os.environ["OWN_KEY"] = KEY
    (world.home / ".codex/config.toml").write_text(config)
    calls = fake_client(world, "codex", f"print({status!r}, file=sys.stderr)")
    terms = Terms(f"{provider}, through your `codex`", payer, "codex")
    assert backend_named("codex").terms() == terms
    assert [each["argv"][1:] for each in calls()] == ([["login", "status"]] if status else [])


@pytest.mark.parametrize(
    ("name", "provider", "payer"),
    [
        (
            "http://localhost:11434/v1#tiny",
            "localhost:11434, on this machine",
            "nobody: the server is on this machine",
        ),
        (
            "http://[::1]:11434/v1#big:120b-cloud",
            "Ollama's cloud, through [::1]:11434",
            "your Ollama account",
        ),
        ("https://llm.example.com/v1", "llm.example.com", "whoever runs llm.example.com"),
    ],
)
def test_a_server_s_terms(name, provider, payer):
    assert backend_named(name).terms() == Terms(provider, payer, None)
