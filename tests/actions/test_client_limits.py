"""An agent that has no hooks and no MCP set-up, and cannot serve as a model."""

import json
import shutil

import pytest

from ax_tui.clients.models import subprocesses
from ax_tui.fixes.reflect.background import reflect_on_what_is_due
from ax_tui.lessons.retros.jobs import write_next_retro
from tests.support.models import fake_claude
from tests.support.pi import Pi
from tests.support.reflecting import stale_page, stale_pages
from tests.support.transcripts import day
from tests.support.world import tree

NO_LESSONS = "print(json.dumps({'structured_output': {'lessons': []}}))"


def flat(result):
    return " ".join((result.out + result.err).split())


@pytest.fixture
def private(here):
    return stale_page(here, 3, Pi).prompt("Never touch the invoices table")


@pytest.mark.parametrize("scope", ["user", "project"])
def test_installing_gives_it_skills_says_what_it_lacks_and_is_undone(world, private, scope):
    for name in (".claude", ".codex"):
        shutil.rmtree(world.home / name)
    before = tree(world.home)
    told = flat(world.run("install", "--retro", "agent", "--scope", scope, "--yes"))
    added = [name for name, held in tree(world.home).items() if held and name not in before]
    assert {name.rpartition("/")[2] for name in added} == {"SKILL.md"}
    doctor = world.run("doctor")
    for said in (told, flat(doctor)):
        assert "no hooks for Pi" in said
        assert "with Pi keep derived retros" in said
    assert (doctor.code, "ax install" in doctor.out) == (0, False)
    world.json("uninstall", "--scope", scope, "--yes")
    assert tree(world.home) == before


def test_its_sessions_go_to_another_provider_only_when_that_was_chosen(world, here, private):
    calls = fake_claude(world, NO_LESSONS)

    def sent():
        return [each["stdin"] for each in calls() if each["stdin"]]

    assert "Add `--model claude`" in flat(world.run("reflect", "--yes"))
    assert "cannot use Pi as a model" in flat(world.run("retro", "write", private.id))
    assert sent() == []
    stale_pages(here)
    assert "another agent's sessions (pi)" in flat(world.run("reflect", "--dry-run"))
    assert "leaves out sessions with pi" in flat(world.run("reflect", "--yes"))
    world.json("reflect", "--yes", "--model", "claude")
    assert ["invoices" in each for each in sent()] == [False, True]


def test_a_model_call_is_not_taken_for_the_session_that_made_it(monkeypatch):
    monkeypatch.setenv("PI_SESSION_ID", "abc")
    assert "PI_SESSION_ID" not in subprocesses.environment("claude", None)


def test_the_demo_reads_none_of_its_sessions(world, monkeypatch):
    session = Pi("/srv/own", folder=world.root / "moved").prompt("Mine")
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(session.path.parent))
    monkeypatch.setenv("OPENCODE_DB", str(world.root / "own.db"))
    command = world.run("demo", "--keep", world.root / "demo").out.split()
    assert {"PI_CODING_AGENT_SESSION_DIR=''", "OPENCODE_DB=''"} <= set(command)
    stored = b"".join(each.read_bytes() for each in (world.root / "demo/ax").glob("graph.db*"))
    assert (bool(stored), session.id.encode() in stored) == (True, False)


def test_a_worker_passes_over_sessions_that_no_model_may_read(world, here):
    calls = fake_claude(world, NO_LESSONS)
    world.json("config", "retros.mode", "agent")
    world.json("config", "reflect.background", "true")
    (world.data / "spool").mkdir(exist_ok=True)
    for session in stale_pages(here, 10, client=Pi):
        ended = {"event": "SessionEnd", "session": session.id, "at": day(10).timestamp()}
        heard = ended | {"client": "pi", "profile": str(world.home / ".pi/agent")}
        (world.data / f"spool/{session.id}.json").write_text(json.dumps(heard))
    world.ingest()
    assert (write_next_retro(), reflect_on_what_is_due(), calls()) == (False, False, [])
    assert not (world.data / "faults.log").exists()
