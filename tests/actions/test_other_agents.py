"""Where a fix goes, and what counts towards its verdict, when more agents are in use."""

from pathlib import Path

import pytest

from ax_tui.actions.doctor.guidance import examine_guidance
from ax_tui.actions.retro import likely_author
from ax_tui.core import paths
from ax_tui.fixes.experiments.exposure import Exposure
from ax_tui.hook.loading import Start, text_at
from ax_tui.store.ledger.models import Experiment
from tests.support.agents import OTHER_LAYOUTS, VERSIONS, proposed_by, worked_in
from tests.support.copilot import Copilot
from tests.support.pi import Pi
from tests.support.transcripts import day, new_id

ALL = "claude codex pi copilot opencode2 gemini"


def written(world, sig, form, root, *more):
    return sorted(str(Path(each).relative_to(root)) for each in world.accept(sig, form, *more))


def preview(world, sig, *more):
    return " ".join(world.run("improve", "accept", sig, "--dry-run", *more).out.split())


def verdict(world, sig):
    world.ingest()
    return " ".join(world.run("improve", "verdict", sig).out.split())


def shipped(world):
    found = world.home.rglob("skills/ax-retro/SKILL.md")
    return sorted(str(each.parents[2].relative_to(world.home)) for each in found)


@pytest.mark.parametrize("layout", OTHER_LAYOUTS.values(), ids=OTHER_LAYOUTS)
def test_what_each_one_loads(world, repo, layout):
    folder, client = layout.build(world.home, repo), layout.client.rstrip("12")
    profile, version = str(paths.client_folder(client)), VERSIONS.get(layout.client, "")
    text = text_at(Start(client, str(folder), profile, version))
    assert layout.marks_in(text.decode()) == layout.loaded


@pytest.mark.parametrize(
    ("agents", "files", "expected"),
    [
        ("pi opencode2 copilot codex claude", "", "AGENTS.md"),
        ("gemini", "", "GEMINI.md"),
        ("copilot gemini", "", "GEMINI.md"),
        (ALL, "", "AGENTS.md GEMINI.md"),
        ("claude pi opencode1 copilot", "CLAUDE.md", "CLAUDE.md"),
        ("codex pi", "CLAUDE.md", "CLAUDE.md"),
        ("codex opencode1", "CLAUDE.md", "CLAUDE.md"),
        ("claude opencode2", "CLAUDE.md", "AGENTS.md CLAUDE.md"),
        ("claude copilot", "AGENTS.md CLAUDE.md", "CLAUDE.md"),
        ("claude codex copilot", "AGENTS.md CLAUDE.md", ".claude/CLAUDE.md AGENTS.md"),
    ],
)
def test_guidance_goes_to_as_few_files_as_serve_and_hides_none(
    world, repo, agents, files, expected
):
    for name in files.split():
        (repo / name).write_text(f"Keep to {name}.\n")
    sig = proposed_by(world, repo, *agents.split())
    assert written(world, sig, "guidance", repo) == expected.split()


def test_an_agent_that_is_only_used_elsewhere_gets_no_file(world, repo):
    sig = proposed_by(world, repo, "claude")
    worked_in(world, world.repo("blog"), "gemini", day(4))
    assert written(world, sig, "guidance", repo, "--repo", repo) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("agents", "scope", "expected"),
    [
        ("pi gemini codex", "project", ".agents"),
        ("claude copilot opencode2", "project", ".claude"),
        (ALL, "project", ".agents .claude"),
        (ALL, "user", ".agents .claude"),
        ("opencode2", "user", ".claude .codex"),
    ],
)
def test_a_skill_goes_to_as_few_folders_as_serve(world, repo, agents, scope, expected):
    sig, root = (
        proposed_by(world, repo, *agents.split()),
        repo if scope == "project" else world.home,
    )
    files = written(world, sig, "skill", root, "--scope", scope)
    assert [each.split("/")[0] for each in files] == expected.split()


def test_shipped_skills_are_shared_and_leave_with_their_last_reader(world):
    paths.client_folder("pi").mkdir(parents=True)
    world.json("install", "--retro", "derived", "--yes")
    assert shipped(world) == [".agents", ".claude"]
    world.json("uninstall", "--client", "pi", "--yes")
    assert shipped(world) == [".agents", ".claude"]
    world.json("uninstall", "--yes")
    assert shipped(world) == []


def test_a_new_agent_gives_no_other_a_second_set_of_skills(world):
    world.json("install", "--retro", "derived", "--yes")
    paths.client_folder("pi").mkdir(parents=True)
    world.json("install", "--retro", "derived", "--yes")
    assert shipped(world) == [".claude", ".codex", ".pi/agent"]


@pytest.mark.parametrize(
    ("what", "options"),
    [("guard", ["--form", "hook"]), ("hint", ["--form", "hint"]), ("trial", ["--trial"])],
)
def test_accept_says_what_cannot_reach_an_agent(world, repo, what, options):
    sig = proposed_by(world, repo, "claude", "pi", "opencode2")
    assert f"A {what} cannot reach Pi or OpenCode" in preview(world, sig, *options)
    assert "cannot reach" not in preview(world, sig, "--form", "guidance")


def test_accept_says_who_goes_without_and_who_gets_it_twice(world, repo):
    (repo / "CLAUDE.md").write_text("Be kind.\n")
    sig = proposed_by(world, repo, "pi", "opencode2", "copilot", "gemini")
    told = preview(world, sig, "--form", "guidance")
    assert "OpenCode does not get this: with a new AGENTS.md, Pi would stop loading" in told
    assert "Copilot CLI gets this twice" in told


def test_a_verdict_says_that_a_guard_cannot_reach_an_agent(world, repo):
    world.json("install", "--retro", "derived", "--yes")
    world.accept(sig := proposed_by(world, repo, "claude"), "hook")
    world.set_day(13)
    Pi(repo, day(11)).prompt("Test it").run("pytest", "bash: pytest: command not found", 127)
    assert "they ran in Pi, where ax has no hooks" in verdict(world, sig)
    world.set_day(17)
    for number in (13, 14, 15):
        worked_in(world, repo, "claude", day(number))
    assert "It cannot reach Pi, where ax has no hooks" in verdict(world, sig)


@pytest.mark.parametrize("form", ["guidance", "skill"])
@pytest.mark.parametrize(("agent", "counts"), [("copilot", True), ("pi", False)])
def test_a_later_agent_counts_if_it_loaded_the_file(world, repo, form, agent, counts):
    (repo / "AGENTS.md").write_text("Be brief.\n")
    (repo / "CLAUDE.md").write_text("Be kind.\n")
    (world.home / ".codex").rmdir()
    world.accept(proposed_by(world, repo, "claude"), form)
    world.set_day(13)
    worked_in(world, repo, agent, day(11))
    (experiment,) = Experiment.select()
    exposure = Exposure(experiment, [])
    assert [exposure.counts(each) for each in exposure.members] == [counts]


def test_doctor_names_what_each_one_skips(world, here):
    (here / "CLAUDE.md").write_text("Be kind.\n")
    proposed_by(world, here, "pi", "opencode2")
    assert "OpenCode no longer loads" in examine_guidance("opencode").detail
    (here / "AGENTS.md").write_text("Be brief.\n")
    assert "AGENTS.md in place of" in examine_guidance("pi").detail
    (here / "CLAUDE.md").write_text("@AGENTS.md\n")
    assert examine_guidance("pi").ok


@pytest.mark.parametrize("agent", ["pi", "opencode1", "opencode2"])
def test_an_agent_that_is_only_used_elsewhere_is_in_nobody_s_way(world, here, agent):
    (here / "CLAUDE.md").write_text("Be kind.\n")
    sig = proposed_by(world, here, "codex")
    worked_in(world, world.repo("blog"), agent, day(4))
    assert examine_guidance(agent.rstrip("12")).ok
    assert written(world, sig, "guidance", here, "--repo", here) == ["AGENTS.md", "CLAUDE.md"]


def test_accept_names_the_link_that_serves_all_and_hides_nothing(world, repo):
    (repo / "CLAUDE.md").write_text("Be kind.\n")
    sig = proposed_by(world, repo, "claude", "codex", "pi", "opencode2", "copilot")
    assert "make AGENTS.md a symlink to CLAUDE.md" in preview(world, sig, "--form", "guidance")
    (repo / "AGENTS.md").symlink_to("CLAUDE.md")
    told = preview(world, sig, "--form", "guidance")
    assert "does not get this" not in told
    assert "twice" not in told
    assert written(world, sig, "guidance", repo) == ["CLAUDE.md"]


@pytest.mark.parametrize(
    ("first", "form", "later", "counts"),
    [
        ("pi", "guidance", "codex", True),
        ("gemini", "guidance", "codex", False),
        ("pi", "skill", "codex", True),
        ("pi", "skill", "claude", False),
    ],
)
def test_claude_and_codex_too_count_by_what_they_loaded(world, repo, first, form, later, counts):
    world.accept(proposed_by(world, repo, first), form)
    world.set_day(13)
    worked_in(world, repo, later, day(11))
    (experiment,) = Experiment.select()
    exposure = Exposure(experiment, [])
    assert [exposure.counts(each) for each in exposure.members] == [counts]


def filing_a_retro(repo):
    """A Copilot CLI sub-agent whose call of `ax retro` is open. Returns its id."""
    session = Copilot(repo, day(10)).prompt("Look around")
    session.envelope = {"agentId": (own := new_id())}
    session.row("subagent.started", agentName="explore")
    session.call("bash", {"command": "ax retro < retro.json"})
    return own


def test_a_retro_finds_the_sub_agent_whose_id_is_recorded_nowhere(world, here, monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", new_id())
    own, retro = filing_a_retro(here), '{"next": ["Use ls"]}'
    filing_a_retro(world.repo("blog"))
    assert world.run("retro", "--session", "ffffffff", stdin=retro).code
    world.json("retro", stdin=retro)
    assert world.json("retro", "show", own)["next"] == ["Use ls"]
    filing_a_retro(here)
    assert "Add --session ID" in world.run("retro", stdin=retro).err


@pytest.mark.parametrize("variable", ["GEMINI_CLI", "OPENCODE"])
def test_an_agent_that_names_no_session_is_not_taken_for_a_person(monkeypatch, variable):
    assert likely_author(on_a_terminal=True) == "user"
    monkeypatch.setenv(variable, "1")
    assert likely_author(on_a_terminal=True) == "agent"
