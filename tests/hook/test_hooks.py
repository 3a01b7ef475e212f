"""The installed hook command, run as a client runs it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

from ax_tui.core.clients import HOOKS
from ax_tui.hook.loading import Start
from ax_tui.hook.priming import prime
from ax_tui.store.database import ledger
from ax_tui.store.ledger.models import Experiment
from tests.support.transcripts import Claude, Codex, day, suite_run
from tests.support.world import tree

EVENTS = ("SessionStart", "SubagentStart", "PreToolUse", "Stop", "SubagentStop", "SessionEnd")


@pytest.fixture(autouse=True)
def installed(world):
    world.json("install", "--yes")


@pytest.fixture
def quiet(world):
    with world.no_worker():
        yield


@pytest.fixture
def guard(world, repo, quiet):
    sig = world.proposed(repo)
    world.accept(sig, "hook")
    return sig


def denial(world, session, command, client="claude", **more):
    payload = session.payload(tool_name="Bash", tool_input={"command": command}, **more)
    return world.hook("PreToolUse", payload, client).get("permissionDecisionReason")


def told(world, session, event="SessionStart", client="claude", **more):
    return world.hook(event, session.payload(**more), client).get("additionalContext", "")


def test_a_session_s_end_leaves_a_retro_and_no_process(world, repo):
    session = suite_run(repo)
    assert world.hook("SessionEnd", session.payload()) == {}
    world.wait_for_worker()
    assert world.json("retro", "show", session.id)["failed"] == [
        "`pytest` was not found; `uv run pytest` worked"
    ]
    assert tree(repo) == {}


def test_twenty_hooks_during_a_held_lock_return_and_all_arrive(world, repo):
    blocker = sqlite3.connect(world.data / "ledger.db", isolation_level=None)
    blocker.execute("BEGIN IMMEDIATE")
    hooks = [world.start_hook("Stop") for _ in range(20)]
    for hook in hooks:
        hook.communicate(json.dumps(Claude(repo).payload()), timeout=10)
    assert [hook.returncode for hook in hooks] == [0] * 20
    blocker.close()
    world.wait_for_worker()
    assert ledger.value("SELECT count(*) FROM hooked_session") == 20


def test_the_spool_and_the_state_hold_no_commands_or_prose(world, repo, guard):
    session = Claude(repo)
    world.hook("Stop", session.payload(last_assistant_message="private words"))
    assert denial(world, session, "pytest private words")
    kept = {
        name: data
        for name, data in tree(world.data).items()
        if name.startswith(("spool/", "sessions/"))
    }
    assert len(kept) == 2
    assert not any(b"private" in data for data in kept.values())


@pytest.mark.parametrize(
    "text",
    ["", "[1", "null", '{"session_id": 7}', '{"session_id": "../x", "cwd": [], "tool_input": 1}'],
)
def test_any_input_is_survived(world, guard, text):
    assert [world.hook(event, text) for event in EVENTS] == [{}] * len(EVENTS)


@pytest.mark.parametrize("line", ['py"test" -q', "\\pytest", "py\\\ntest", "py$'test'"])
def test_quoting_does_not_hide_a_call_from_a_guard(world, repo, guard, line):
    assert "uv run pytest" in denial(world, Claude(repo), line)


def test_a_call_beyond_the_limits_is_let_through(world, repo, guard):
    assert denial(world, Claude(repo), "pytest " + "x" * 99_000)
    assert not denial(world, Claude(repo), "pytest " + "x" * 100_000)
    payload = Claude(repo).payload(tool_name="Bash", tool_input={"command": "pytest"})
    assert world.hook("PreToolUse", payload | {"more": "x" * (17 << 20)}) == {}


def test_hooks_exit_0_with_ax_damaged_and_then_removed(world, repo):
    def fire_all():
        return [world.hook(event, Claude(repo).payload()) for event in EVENTS]

    def broken():
        checks = json.loads(world.run("doctor", "--json").out)["checks"]
        return {each["name"]: each["detail"] for each in checks if not each["ok"]}

    for name in ("ledger.db", "guards.json", "primer.json"):
        (world.data / name).write_text("garbage " * 999)
    assert fire_all() == [{}] * 6
    with world.no_worker():
        assert {"ledger.db", "background"} <= set(broken())
    launcher = world.data / "ax-hook.sh"
    assert subprocess.run(["sh", launcher, "--unknown"], input=b"{}").returncode == 0
    launcher.write_text(launcher.read_text().replace("python=", "python=/gone"))
    assert fire_all() == [{}] * 6
    assert "/gone" in broken()["launcher"]
    shutil.rmtree(world.data)
    assert fire_all() == [{}] * 6


def test_ax_disable_switches_hooks_off(world, repo, guard):
    before = tree(world.data)
    for event in EVENTS:
        assert world.hook(event, Claude(repo).payload(), AX_DISABLE="1") == {}
    assert tree(world.data) == before


def test_the_hot_path_imports_nothing_slow():
    modules = ", ".join(
        f"ax_tui.hook.{name}"
        for name in ("main", "guard", "start", "spool", "inline", "hints", "results")
    )
    modules += "".join(
        f", ax_tui.clients.{name}.{part}" for name in HOOKS for part in ("hook", "loading")
    )
    script = f"import sys; sys.path[:] = {sys.path!r}; import {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {
        "ax_tui",
        "__main__",
    }
    assert not {"typing", "pathlib", "dataclasses", "sqlite3", "subprocess"} & set(loaded)


def test_a_tool_call_never_wakes_the_worker(world, repo):
    world.accept(world.proposed(repo), "hook")
    assert denial(world, Claude(repo), "pytest")
    assert not (world.data / "worker.lock").exists()


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_guard_names_the_fix_anywhere_in_its_repository_and_nowhere_else(
    world, repo, guard, client
):
    (repo / "src").mkdir()
    world.git(repo, "worktree", "add", "-q", world.home / "new")
    other = world.repo("other")
    for folder, command in (
        (repo / "src", "pytest | tail"),
        (world.home / "new", "pytest"),
        (other, f"cd {repo} && pytest"),
    ):
        assert "uv run pytest" in denial(world, Claude(folder), command, client)
    for folder, command in (
        (other, "pytest"),
        (repo, "cd ../other; pytest"),
        (repo, "echo pytest"),
        (repo, "uv run pytest"),
    ):
        assert denial(world, Claude(folder), command, client) is None


def test_a_guard_gives_way_if_the_agent_insists(world, repo, guard):
    session = Claude(repo)
    assert [bool(denial(world, session, "pytest", tool_use_id=call)) for call in "aabc"] == [
        True,
        True,
        False,
        False,
    ]
    assert [bool(denial(world, session, f"pytest {n}")) for n in range(4)] == [
        True,
        True,
        False,
        False,
    ]


def test_a_guard_works_again_after_it_was_obeyed_and_for_each_sub_agent(world, repo, guard):
    session = Claude(repo)
    assert [
        bool(denial(world, session, each)) for each in ("pytest", "uv run pytest", "pytest")
    ] == [True, False, True]
    assert denial(world, session, "pytest", agent_id="a1")


def test_undo_takes_a_guard_down(world, repo, guard):
    world.json("improve", "undo", guard)
    assert denial(world, Claude(repo), "pytest") is None


def test_an_order_check_remembers_edits_across_calls(world, repo, guard):
    order = {"step": {"command": {"starts": ["mypy"]}}, "since": {"tool": ["edit"], "path": "*.py"}}
    experiment = Experiment.get()
    experiment.draft.check = {
        "version": 1,
        "when": {"command": {"starts": ["git", "commit"]}},
        "mistake": {"without": order},
    }
    experiment.save()
    world.ingest()
    session = Codex(repo)
    assert denial(world, session, "git commit", "codex") is None
    world.hook(
        "PreToolUse",
        session.payload(tool_name="apply_patch", tool_input={"command": "*** Update File: a.py"}),
        "codex",
    )
    assert denial(world, session, "git commit -m a", "codex")
    assert [denial(world, session, each, "codex") for each in ("mypy .", "git commit -m b")] == [
        None,
        None,
    ]


def test_a_lesson_is_told_once_and_to_each_sub_agent(world, repo, guard):
    session = Claude(repo)
    heard = [bool(told(world, session, source=each)) for each in ("startup", "resume", "compact")]
    assert heard == [True, False, True]
    assert "uv run pytest" in told(world, session, "SubagentStart", agent_id="a1")
    assert told(world, Claude(world.repo("other"))) == ""


@pytest.mark.parametrize("form", ["guidance", "skill"])
def test_only_a_checkout_that_lacks_the_file_is_primed(world, repo, quiet, form, monkeypatch):
    world.accept(world.proposed(repo), form)
    world.git(repo, "worktree", "add", "-q", world.home / "new")
    main, worktree = Claude(repo), Claude(world.home / "new")
    assert told(world, main) == ""
    monkeypatch.chdir(worktree.cwd)
    assert told(world, worktree) == world.json("prime")["text"] != ""
    world.ingest()
    assert dict(ledger.rows("SELECT session, way FROM delivery")) == {
        main.id: "file",
        worktree.id: "hook",
    }


def test_a_new_claude_md_hides_agents_md_so_claude_is_primed(world, repo, quiet):
    world.accept(world.proposed(repo), "guidance")
    (repo / "CLAUDE.md").write_text("Mine\n")
    assert [bool(told(world, Claude(repo), client=each)) for each in ("claude", "codex")] == [
        True,
        False,
    ]


def test_300_lessons_are_cut_at_whole_lessons_and_only_those_sent_count(world):
    shared = {"scope": None, "mark": "none", "skill": "", "guard": False}
    lessons = [
        {"experiment": n, "id": str(n), "text": f"Lesson {n}, in full.", **shared}
        for n in range(300)
    ]
    priming = prime({"budget": 2000, "lessons": lessons}, Start("claude", ".", "none"))
    lines = priming.text.splitlines()[1:]
    assert 1950 < len(priming.text) <= 2000
    assert lines == [f"- Lesson {n}, in full." for n in priming.reached]


def test_the_best_supported_lesson_comes_first_and_the_budget_is_a_setting(world, repo, guard):
    for number in range(2):
        Claude(repo, day(5 + number)).run("jest", "sh: jest: not found", 127).run("npx jest")
    world.accept(world.proposals()[0]["sig"], "hook")
    full = told(world, Claude(repo))
    assert full.index("pytest") < full.index("jest")
    world.json("config", "prime.budget", len(full) - 1)
    assert "jest" not in told(world, Claude(repo))


def test_sessions_of_another_profile_are_read_too(world, repo, quiet):
    session = suite_run(repo)
    moved = world.root / "work-profile"
    shutil.move(world.home / ".claude/projects", moved / "projects")
    world.hook("Stop", session.payload(), CLAUDE_CONFIG_DIR=str(moved))
    assert session.id in world.sessions()


class TestInline:
    @pytest.fixture(autouse=True)
    def inline(self, world, quiet):
        world.json("config", "retros.mode", "inline")

    @staticmethod
    def asks(world, session, **more):
        return world.hook("Stop", session.payload(**more)).get("decision") == "block"

    def test_twenty_stops_ask_once_and_the_answer_is_kept(self, world, repo):
        session = Claude(repo, day(10), entrypoint="cli").prompt("Go").run("ls")
        assert not self.asks(world, session)
        session.run("git commit -m a")
        assert not self.asks(world, session, stop_hook_active=True)
        assert sum(self.asks(world, session.run("git commit -m b")) for _ in range(20)) == 1
        session.say('Here:\n```json\n{"tried": "a", "next": ["b"]}\n```')
        assert (world.retro(session)["author"], world.retro(session)["next"]) == ("agent", ["b"])

    def test_friction_must_be_resolved_first(self, world, repo):
        session = Claude(repo, entrypoint="cli").run("make", "no", 2)
        assert not self.asks(world, session.run("cat Makefile").run("grep -r 'git commit' ."))
        assert self.asks(world, session.run("make all"))

    @pytest.mark.parametrize("known", [{"entrypoint": "sdk-cli"}, {}])
    def test_a_session_not_known_to_be_interactive_is_never_asked(self, world, repo, known):
        assert not self.asks(world, Claude(repo, **known).run("git commit -m a"))

    def test_a_headless_resume_is_never_asked(self, world, repo):
        os.environ["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
        assert not self.asks(world, Claude(repo, entrypoint="cli").run("git commit -m a"))
