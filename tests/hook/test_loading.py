"""What each client loads, and all that goes by it."""

import json
import os

import pytest

from ax_tui.clients.setup.guidance import guidance_texts
from ax_tui.core.findings import Draft
from ax_tui.hook.loading import Start, text_at
from ax_tui.lessons.learning.audience import only_client
from tests.support.layouts import FALLBACK, FILLER, LAYOUTS
from tests.support.transcripts import Claude, Codex, day, suite_run
from tests.support.world import tree

OFFLINE = "fatal: Could not resolve host: example.com"


def written(world, repo, sig, *more):
    return [os.path.relpath(each, repo) for each in world.accept(sig, "guidance", *more)]


def notes(world, sig):
    return " ".join(world.json("improve", "show", sig)["notes"])


def told(world, folder, client, **env):
    with world.no_worker():
        return str(world.hook("SessionStart", Claude(folder).payload(), client, **env))


def examined(world, name):
    checks = json.loads(world.run("doctor", "--json").out)["checks"]
    return next(each for each in checks if each["name"] == name)


def passing_run(folder, at, client=Claude, **row):
    return client(folder, day(at), **row).prompt(f"Task {at}").run("uv run pytest", "1 passed")


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_what_a_client_loads(world, repo, layout):
    folder, profile = layout.build(world.home, repo), world.home / f".{layout.client}"
    text = text_at(Start(layout.client, str(folder), str(profile)))
    assert layout.marks_in(text.decode()) == layout.loaded


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("claude_file_above", ["AGENTS.md", ".claude/rules/ax.md"]),
        ("claude_file_in_the_subfolder", ["AGENTS.md", ".claude/rules/ax.md"]),
        ("import_from_outside", ["AGENTS.md", "CLAUDE.md"]),
        ("fallback", ["TEAM.md", ".claude/rules/ax.md"]),
        ("raised_limit", ["AGENTS.md"]),
        ("shared_limit", [".claude/rules/ax.md"]),
    ],
)
def test_a_lesson_goes_where_sessions_load_it(world, repo, name, expected):
    sig = world.proposed(LAYOUTS[name].build(world.home, repo))
    assert written(world, repo, sig) == expected


def test_an_empty_override_at_home_is_not_filled(world, repo):
    LAYOUTS["empty_overrides"].build(world.home, repo)
    files = written(world, world.home, world.proposed(repo), "--scope", "user")
    assert files == [".codex/AGENTS.md", ".claude/CLAUDE.md"]


def test_a_nested_file_is_not_pushed_past_the_limit_and_the_hook_steps_in(world, repo):
    (repo / "api").mkdir()
    (repo / "AGENTS.md").write_text(FILLER[:16_000])
    (repo / "api/AGENTS.md").write_text(FILLER[:16_760])
    sig = world.proposed(repo)
    assert "Codex does not get this from a file" in notes(world, sig)
    world.json("install", "--yes")
    assert written(world, repo, sig) == [".claude/rules/ax.md"]
    assert ["pytest" in told(world, repo, each) for each in ("claude", "codex")] == [False, True]


def test_the_manual_s_pointer_hides_no_fallback(world, here):
    (world.home / ".codex/config.toml").write_text(FALLBACK)
    (here / "TEAM.md").write_text("Rules\n")
    world.json("init", "--yes")
    assert "AGENTS.md" not in tree(here)
    assert "MANUAL.md" in (here / "TEAM.md").read_text()


def test_an_exact_fix_that_would_hide_guidance_is_refused(world, here):
    (here / "AGENTS.md").write_text("Rules\n")
    review = dict.fromkeys(("expected", "actual", "why"), "The deploy script failed")
    review |= {
        "next": "Run ./build.sh before ./deploy.sh",
        "fixes": [{"path": "CLAUDE.md", "new": "- Build first\n"}],
    }
    result = world.run("aar", "--yes", stdin=json.dumps(review))
    assert "Claude Code would stop loading some of" in " ".join(result.err.split())
    assert "CLAUDE.md" not in tree(here)


def test_an_older_claude_code_gets_a_file_that_it_reads(world, repo):
    passing_run(repo, 5, version="2.1.276")
    assert written(world, repo, world.proposed(repo)) == ["AGENTS.md", ".claude/rules/ax.md"]


def test_the_hook_tells_an_older_claude_code_what_is_only_in_agents_md(world, repo):
    world.json("install", "--yes")
    assert written(world, repo, world.proposed(repo)) == ["AGENTS.md"]
    names = ("claude-code_2-1-277_harness", "claude-code_2-1-276_harness", "")
    answers = [told(world, repo, "claude", AI_AGENT=e, CLAUDE_CODE_ENTRYPOINT="cli") for e in names]
    assert ["pytest" in each for each in answers] == [False, True, True]


def test_only_sessions_that_loaded_the_line_are_judged(world, repo):
    sig = world.proposed(repo)
    world.accept(sig, "guidance")
    (repo / "api").mkdir()
    (repo / "api/CLAUDE.md").write_text("Rules\n")
    passing_run(repo, 11, version="2.1.300")
    passing_run(repo, 12, version="2.1.200")
    passing_run(repo / "api", 13, version="2.1.300")
    passing_run(repo / "api", 14, Codex)
    world.set_day(15)
    world.ingest()
    assert world.json("improve", "verdict", sig)["opportunities"] == 2


def test_the_audit_and_the_dossier_stop_where_codex_does(world, here):
    rule = "- Use `uv run pytest`, not `pytest`.\n"
    (here / "CLAUDE.md").write_text("Rules\n")
    (here / "AGENTS.md").write_text(f"{rule}\n{'word ' * 7000}\n\n{rule}")
    suite_run(here)
    passing_run(here, 1, Codex)
    world.ingest()
    items = [e for e in world.json("project", "harness")["items"] if "pytest" in e["text"]]
    assert [(e["status"], e["sessions"]) for e in items] == [("followed", 1), ("never_relevant", 0)]
    assert guidance_texts(str(here), "codex")[here / "AGENTS.md"].count(rule) == 1


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("claude_file_above", "skips ~/code/shop/AGENTS.md, because ~/code/CLAUDE.md exists"),
        ("import_from_outside", "imports from outside"),
        ("past_the_limit", "loads 32,768 of the"),
        ("empty_overrides", "AGENTS.override.md in place of"),
        ("import", ""),
        ("nested", ""),
    ],
)
def test_doctor_names_guidance_that_is_passed_over(world, repo, monkeypatch, name, said):
    monkeypatch.chdir(LAYOUTS[name].build(world.home, repo))
    found = examined(world, f"{LAYOUTS[name].client} guidance")
    assert (said in found["detail"], found["ok"]) == (True, not said)


class TestAdviceForOneClient:
    @staticmethod
    def blocked(folder, at, client=Codex):
        way = (
            {"sandbox_permissions": "require_escalated"}
            if client is Codex
            else {"dangerouslyDisableSandbox": True}
        )
        client(folder, day(at)).run("git fetch", OFFLINE, 128).run("git fetch", "done", **way)

    @pytest.fixture
    def sig(self, world, repo):
        for number in range(3):
            self.blocked(repo, number)
        world.json("install", "--yes")
        return world.proposals()[0]["sig"]

    def test_it_stays_out_of_shared_files_and_others_verdicts(self, world, repo, sig):
        assert "Only Codex gets this" in notes(world, sig)
        assert written(world, repo, sig, "--repo", repo) == []
        assert ["git fetch" in told(world, repo, e) for e in ("claude", "codex")] == [False, True]
        Claude(repo, day(11)).run("git fetch", "done")
        world.ingest()
        assert world.json("improve", "verdict", sig)["opportunities"] == 0

    def test_it_goes_in_a_file_of_that_client_s_own(self, world, repo, sig):
        (repo / "CLAUDE.md").write_text("Rules\n")
        assert written(world, repo, sig, "--repo", repo) == ["AGENTS.md"]

    def test_the_team_s_record_names_the_client_and_the_manual_leaves_it_out(
        self, world, here, sig
    ):
        world.accept(sig, "guidance", "--repo", here)
        world.json("init", "--yes")
        assert any('client = "codex"' in e.read_text() for e in here.glob(".ax/records/*.toml"))
        assert "outside the sandbox" not in (here / ".ax/MANUAL.md").read_text()

    def test_it_goes_to_both_once_both_have_taught_it(self, world, repo, sig):
        self.blocked(repo, 4, Claude)
        world.ingest()
        assert len(world.accept(sig, "guidance", "--scope", "user")) == 2

    def test_its_guard_stops_only_that_client(self, world, repo):
        world.json("install", "--yes")
        rule = "Never run `git stash`. In the Bash tool it hangs"
        world.accept(world.json("lessons", "add", rule)["sig"], "hook", "--repo", repo)
        payload = Claude(repo).payload(tool_name="Bash", tool_input={"command": "git stash"})
        assert [bool(world.hook("PreToolUse", payload, e)) for e in ("codex", "claude")] == [
            False,
            True,
        ]

    @pytest.mark.parametrize(
        ("text", "client"),
        [
            ("Edit files with apply_patch, not with sed.", "codex"),
            ("Give the Read tool an absolute path.", "claude"),
            ("Use the payment sandbox keys in tests.", None),
            ("Read the schema before you write a migration.", None),
        ],
    )
    def test_words_that_name_a_client_s_tools(self, world, text, client):
        world.ingest()
        assert only_client("none", Draft(text, text, "", "", [])) == client


class TestHooks:
    @pytest.fixture(autouse=True)
    def guard(self, world, repo):
        world.json("install", "--retro", "inline", "--yes")
        world.accept(world.proposed(repo), "hook")
        with world.no_worker():
            yield

    def test_a_guard_stops_powershell_and_doctor_reports_an_old_matcher(self, world, repo):
        payload = Claude(repo).payload(tool_name="PowerShell", tool_input={"command": "pytest"})
        assert world.hook("PreToolUse", payload)["permissionDecision"] == "deny"
        file = world.settings_file("claude")
        file.write_text(file.read_text().replace("PowerShell|", ""))
        assert "ax install" in examined(world, "claude hooks")["detail"]

    @pytest.mark.parametrize(
        "own",
        [
            {},
            {"transcript_path": "/home/dev/.copilot/session-state/1/events.jsonl"},
            {"transcript_path": None, "cursor_version": "2.4"},
            {"transcript_path": "/home/dev/.cursor/projects/shop/agent-transcripts/1.jsonl"},
        ],
    )
    def test_another_agent_is_left_alone(self, world, repo, own):
        call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
        payload = {"session_id": "1", "cwd": str(repo), **call, **own}
        for event in ("SessionStart", "PreToolUse", "Stop", "SessionEnd"):
            assert world.hook(event, payload) == {}
        assert not [*world.data.glob("spool/*"), *world.data.glob("sessions/*")]

    @pytest.mark.parametrize("entrypoint", ["claude-desktop", "claude-vscode"])
    def test_the_apps_are_asked_for_a_retro(self, world, repo, entrypoint):
        session = Claude(repo, entrypoint=entrypoint).run("git commit -m a")
        assert world.hook("Stop", session.payload())["decision"] == "block"
