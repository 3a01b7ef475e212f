"""`ax reflect` and its background setting. The models are scripted, so this proves the plumbing."""

import os
import pty
import signal
import threading

import pytest

from tests.support.lessons import titles
from tests.support.models import fake_claude
from tests.support.reflecting import (
    STALE,
    TITLE,
    answer_of,
    dossier,
    lesson,
    long_history,
    stale_page,
    stale_pages,
)
from tests.support.transcripts import Codex

pytestmark = pytest.mark.usefixtures("here")
NO_LESSONS = "print(json.dumps({'structured_output': {'lessons': []}}))"


@pytest.fixture
def model(world, server):
    server.reply = answer_of()
    world.json("config", "models.reflect", f"{server.url}#tiny")
    return server


@pytest.fixture
def stale(here, model):
    made = stale_pages(here)
    model.reply = answer_of(lesson(made))
    return made


def flat(text):
    return " ".join(text.split())


def unmatched_glob(session):
    """An error that is about the machine, and so is pooled across repositories."""
    return session.run("grep -r total --include=*.py .", "zsh: no matches found: --include=*.py", 1)


def with_context(server, tokens):
    server.pages["/v1/models"] = {"data": [{"id": "tiny", "max_model_len": tokens}]}


def test_nothing_is_sent_without_a_yes(world, model, stale):
    unasked, dry = world.run("reflect"), world.run("reflect", "--dry-run", "--yes")
    assert (unasked.code, "Add --yes" in unasked.err, dry.code, model.requests) == (2, True, 0, [])
    for told in (flat(unasked.err), flat(dry.out)):
        assert f"tokens to 127.0.0.1:{model.server_port}, on this machine, in 1 call" in told
        assert "Paid by: nobody" in told
    assert world.json("reflect", "--dry-run")["tokens"] > len(dossier(world)) / 5


@pytest.mark.parametrize(
    ("typed", "code", "calls"), [("\n", 1, 0), ("r\nn\n", 1, 0), ("y\n", 0, 1)]
)
def test_on_a_terminal_only_y_sends_and_r_shows_the_dossier(
    world, model, stale, typed, code, calls
):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    process = world.spawn("reflect", stdin=terminal, text=True)
    out, _ = process.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert (process.returncode, len(model.requests), STALE in out) == (code, calls, "r" in typed)


def test_the_terms_name_the_payer_and_another_agent_s_sessions(world, here):
    calls = fake_claude(world, NO_LESSONS)
    os.environ["ANTHROPIC_API_KEY"] = "dummy-key"
    stale_pages(here)
    told = flat(world.run("reflect", "--dry-run").out)
    assert "to Anthropic, through your `claude`" in told
    assert "Paid by: the API key in ANTHROPIC_API_KEY" in told
    assert "another agent" not in told
    stale_page(here, 3, Codex)
    assert "another agent's sessions (codex)" in flat(world.run("reflect", "--dry-run").out)
    assert [each for each in calls() if each["stdin"]] == []


def test_the_terms_own_up_to_what_is_quoted_from_other_projects(world, here):
    fake_claude(world, NO_LESSONS)
    blog = world.repo("blog")
    unmatched_glob(stale_page(here, 0))
    stale_page(blog, 1, Codex)
    assert "other projects" not in flat(world.run("reflect", "--dry-run").out)
    other = unmatched_glob(stale_page(blog, 2, Codex))
    told = flat(world.run("reflect", "--dry-run").out)
    assert other.id[:8] in dossier(world)
    assert "1 session in other projects" in told
    assert "another agent's sessions (codex)" in told


def test_a_server_gets_exactly_the_dossier_and_its_answer_is_verified(world, model, stale):
    model.reply = answer_of(lesson(stale), lesson(stale, turn=99, title="Warm the cache"))
    shown = dossier(world)
    told = world.json("reflect", "--yes")
    assert model.prompts == [shown]
    assert told["proposals"] == [each["sig"] for each in world.proposals()] != []
    assert [each["title"] for each in told["refused"]] == ["Warm the cache"]
    assert (told["model"], told["tokens"]) == (f"{model.url}#tiny", len(shown) // 3 + 30)
    assert "last reflected" in dossier(world)


@pytest.mark.parametrize("reply", ["I would rather not.", 500])
def test_a_useless_answer_is_paid_for_once_and_is_no_reflection(world, model, stale, reply):
    model.reply = reply
    assert (world.run("reflect", "--yes").code, len(model.requests)) == (1, 1)
    assert "last reflected" not in dossier(world)


def test_a_small_context_gets_parts_and_one_bad_answer_does_not_cost_the_rest(
    world, here, model, stale
):
    stale += stale_pages(here, first_day=2)
    long_history(here, 16)
    with_context(model, 8_192)
    model.reply = lambda prompt: (
        answer_of(lesson(stale))
        if STALE in prompt
        else "Junk"
        if not model.requests[1:]
        else answer_of()
    )
    done = world.run("reflect", "--yes")
    assert 1 < len(model.prompts) == len({*model.prompts}) <= 6
    assert f"in {len(model.prompts)} calls" in flat(done.err)
    for request, prompt in zip(model.requests, model.prompts, strict=True):
        assert "Answer with one JSON object" in prompt
        assert len(prompt) // 3 + request["max_tokens"] <= 8_192
    assert (done.code, "Not all of it was read" in done.err, titles(world)) == (1, True, [TITLE])


def test_a_context_with_no_room_for_evidence_is_explained(world, model, stale):
    with_context(model, 2_048)
    done = world.run("reflect", "--yes")
    assert (done.code, "no room for evidence" in flat(done.err), model.requests) == (1, True, [])


def test_an_answer_to_a_cut_prompt_is_dropped_and_the_dossier_goes_again_in_parts(
    world, here, model, stale
):
    long_history(here, 16)
    model.cut_at = 8_192
    blind = answer_of(lesson(stale))
    model.reply = lambda prompt: blind if len(prompt) // 3 > model.cut_at else answer_of()
    assert world.json("reflect", "--yes")["proposals"] == []
    whole, *parts = [len(each) // 3 for each in model.prompts]
    assert len(parts) > 1
    assert whole > model.cut_at > max(parts)


@pytest.mark.parametrize("cap", ["daily_calls", "daily_input_tokens"])
def test_the_daily_cap_leaves_repositories_out_and_then_refuses(world, model, stale, cap):
    stale_pages(world.repo("blog"), first_day=-5)
    one = world.json("reflect", "--dry-run")["tokens"]
    world.json("config", f"models.{cap}", 1 if cap == "daily_calls" else one * 3 // 2)
    assert "Today's cap leaves out blog" in flat(world.run("reflect", "--all", "--yes").err)
    refused = world.run("reflect", "--all", "--yes")
    assert (refused.code, "today's cap" in flat(refused.err), len(model.requests)) == (1, True, 1)
    world.set_day(11)
    world.json("reflect", "--all", "--yes")
    assert [each.partition("\n")[0].split()[-1] for each in model.prompts] == ["shop", "blog"]


def test_ctrl_c_ends_the_call_and_stores_nothing(world, model, stale):
    asked, release, answer = threading.Event(), threading.Event(), model.reply
    model.reply = lambda prompt: (asked.set(), release.wait(60), answer)[-1]
    process = world.spawn(
        "reflect",
        "--yes",
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert asked.wait(60)
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=30)
    release.set()
    assert (process.returncode != 0, "cancelled" in err, "Traceback" in err) == (True, True, False)
    assert (titles(world), "last reflected" in dossier(world)) == ([], False)


def wake(world, session, on_day=10, client="claude", **env):
    """A session ends, and its hook starts the real worker."""
    world.set_day(on_day)
    world.hook("SessionEnd", session.payload(), client, **env)
    world.wait_for_worker()


@pytest.fixture
def background(world):
    world.json("install", "--retro", "derived", "--yes")
    world.json("config", "reflect.background", "true")


def test_the_background_is_off_until_it_is_turned_on(world, here, model):
    world.json("install", "--retro", "derived", "--yes")
    made = stale_pages(here, 10)
    model.reply = answer_of(lesson(made))
    wake(world, made[0])
    assert model.requests == []
    world.json("config", "reflect.background", "true")
    wake(world, made[1])
    assert [(e["title"], e["status"]) for e in world.proposals("all")] == [(TITLE, "open")]


def test_it_needs_ten_new_sessions_and_a_week_s_rest(world, here, model, background):
    def calls_after(count, first_day, on_day):
        made = [stale_page(here, first_day + number / 20) for number in range(count)]
        wake(world, made[-1], on_day)
        return len(model.requests)

    assert [calls_after(9, 0, 10), calls_after(1, 1, 10)] == [0, 1]
    assert [calls_after(10, 11, 16.9), calls_after(1, 17, 17.1)] == [1, 2]
    assert calls_after(9, 18, 40) == 2


def test_a_failed_attempt_uses_up_the_week_too(world, here, model, background):
    made, model.reply = stale_pages(here, 10), "Junk"
    wake(world, made[0])
    wake(world, made[1], 13)
    assert len(model.requests) == 1
    assert "\treflect\t" in (world.data / "faults.log").read_text()


def test_with_no_model_named_a_client_gets_only_its_own_sessions(world, here, background):
    calls = fake_claude(world, NO_LESSONS)
    other = stale_page(here, 0, Codex).prompt("Never touch the invoices table")
    wake(world, stale_pages(here, 9)[0])
    assert calls() == []
    wake(world, stale_page(here, 9))
    (sent,) = [each["stdin"] for each in calls() if each["stdin"]]
    assert ("10 sessions with claude" in sent, STALE in sent) == (True, True)
    assert ("invoices" in sent, other.id[:8] in sent) == (False, False)
    assert "invoices" in dossier(world)


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_with_no_model_named_sessions_of_another_provider_are_not_sent(
    world, here, server, background, is_elsewhere
):
    calls = fake_claude(world, NO_LESSONS)
    private = unmatched_glob(stale_page(world.repo("blog") if is_elsewhere else here, 0))
    wake(world, private, ANTHROPIC_BASE_URL=server.url)
    wake(world, unmatched_glob(stale_pages(here, 10)[0]))
    assert calls() == []
    world.json("forget", private.id, "--yes")
    wake(world, stale_page(here, 9))
    assert calls()
