"""Reflection with the real clients. The model is scripted, so these prove plumbing and not quality."""

import json

import pytest

from tests.e2e.clients import CLIENTS, answer, headless, install, requests, shell, transcripts
from tests.e2e.rig.mock_model import Call, Step
from tests.support.reflecting import STALE, TITLE, answer_of, lesson, patterns, stale_pages

ASKED = "You are reading the evidence"
SKILL = "Write lessons from the history"


@pytest.fixture
def history(world, rig, monkeypatch):
    monkeypatch.chdir(rig.repo)
    made = stale_pages(rig.repo)
    world.ingest()
    return made


def queue(world):
    return [(each["title"], each["drafted_by"], each["sessions"]) for each in world.proposals()]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_reads_the_dossier_in_one_call_and_leaves_no_session(world, rig, history, client):
    invented = lesson(history, turn=99, title="Warm the cache")
    rig.mock.script[ASKED] = [answer(client, {"lessons": [lesson(history), invented]})]
    assert (rig.run("ax", "reflect", "--model", client).returncode, rig.mock.requests) == (2, [])

    done = rig.run("ax", "reflect", "--model", client, "--yes", "--json")
    assert done.returncode == 0, done.stderr
    told, (sent,) = json.loads(done.stdout), requests(rig, ASKED)
    assert (STALE in sent, len(rig.mock.requests)) == (True, 1)
    assert [each["title"] for each in told["refused"]] == ["Warm the cache"]
    assert told["tokens"] == (1170 if client == "claude" else 1120)
    assert ("another agent's sessions" in done.stderr) == (client == "codex")
    assert queue(world) == [(TITLE, "model", 2)]
    assert transcripts(world) == sorted(each.path for each in history)


@pytest.mark.parametrize("client", CLIENTS)
def test_the_skill_s_steps_deliver_a_lesson_and_its_session_is_no_witness(
    world, rig, history, client
):
    install(world, "derived")
    rig.write("shop/make", f"#!/bin/sh\necho '{STALE}' >&2; exit 2\n").chmod(0o755)
    rig.env["PATH"] = path = f"{rig.repo}:{rig.env['PATH']}"
    rig.write("home/.profile", f"PATH={path}\n")  # Codex runs a login shell, which resets it.
    commands = [
        f"touch {world.data}/writable",
        "make page",
        "ax ingest",
        "ax reflect dossier --page 1",
        f"ax reflect submit <<'LESSONS'\n{answer_of(lesson(history))}\nLESSONS",
    ]
    steps = [*(shell(client, each) for each in commands), Step("Proposed one.")]
    if client == "claude":
        prompt = "Reflect on this project"
        loading = Step(calls=[Call("Skill", {"skill": "ax-reflect"})])
        rig.mock.script |= {prompt: [loading], SKILL: steps}
    else:
        prompt = "$ax-reflect"
        rig.mock.script[SKILL] = steps
    assert headless(rig, client, prompt, sandbox="workspace-write") == "Proposed one."

    seen, is_sandboxed = requests(rig, SKILL)[-1], client == "codex"
    assert ASKED in seen
    assert "[Page 1 of 1. That is all of it.]" in seen
    assert (world.data / "writable").exists() != is_sandboxed
    assert ("ax-receipt:" in seen) == is_sandboxed
    world.wait_for_worker()
    assert queue(world) == [(TITLE, "model", 2)]
    (own,) = world.sessions().keys() - {each.id for each in history}
    assert STALE in world.run("sessions", "show", own, "--turn", "1-12").out
    assert [each["sessions"] for each in patterns(world)] == [2]
