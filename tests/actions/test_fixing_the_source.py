import re

import pytest

from ax_tui.actions.lesson_edits import Removal, additions
from ax_tui.core.findings import Draft
from ax_tui.fixes.delivery.hook_files import primer
from ax_tui.fixes.experiments.artifact import state_of
from ax_tui.fixes.experiments.loaded_guidance import WrittenGuidance
from ax_tui.fixes.proposals.coverage import SetUp
from ax_tui.fixes.proposals.queue import find_proposal
from ax_tui.hook.loading import Start
from ax_tui.hook.priming import prime
from ax_tui.lessons.learning.rules_writer import from_words
from ax_tui.store.ledger import experiments
from tests.support.experiments import follow_up, verdict
from tests.support.transcripts import Claude, day, suite_run
from tests.support.world import tree

GUIDE = "## Tests\n\n- Run `pytest -q`.\n\n## Release\n\n```sh\npytest -x\nmake dist\n```\n"
RIGHT = GUIDE.replace("pytest", "uv run pytest")
RULE = "- Use `uv run pytest`, not `pytest`.\n"


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def accepted(world, repo, form="guidance"):
    sig = world.proposed(repo)
    world.accept(sig, form)
    return sig


def undo(world, sig):
    return world.run("improve", "undo", sig, "--yes")


def told(world, repo):
    starts = (Start(each, str(repo), str(world.home / f".{each}")) for each in ("claude", "codex"))
    return [start.client for start in starts if prime(primer(), start).text]


@pytest.mark.parametrize(("bom", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_wrong_lines_are_corrected_given_once_and_put_back(world, repo, bom, end):
    file = write(repo / "AGENTS.md", bom + GUIDE.replace("\n", end))
    before, sig = tree(repo), accepted(world, repo)
    assert file.read_bytes().decode() == bom + RIGHT.replace("\n", end)
    assert told(world, repo) == []
    assert WrittenGuidance(experiments.in_force_for(sig)).is_loaded("codex", str(repo), "", "")
    undo(world, sig)
    assert tree(repo) == before


@pytest.mark.parametrize(
    ("now", "state", "after_undo"),
    [
        (f"Hi\n\n{RIGHT}Bye\n", "intact", f"Hi\n\n{GUIDE}Bye\n"),
        (RIGHT.replace("-q", "-v"), "edited", GUIDE.replace("pytest -q", "uv run pytest -v")),
        (GUIDE, "deleted", GUIDE),
    ],
)
def test_later_edits_are_noticed_and_kept(world, repo, now, state, after_undo):
    file = write(repo / "AGENTS.md", GUIDE)
    sig = accepted(world, repo)
    file.write_text(now)
    assert state_of(experiments.in_force_for(sig)) == state
    assert bool(told(world, repo)) == (state == "deleted")
    undo(world, sig)
    assert file.read_text() == after_undo


def test_retiring_leaves_a_correction(world, repo):
    file = write(repo / "AGENTS.md", GUIDE)
    world.json("lessons", "retire", lesson_of(accepted(world, repo)), "--yes")
    assert file.read_text() == RIGHT


def lesson_of(sig):
    return experiments.in_force_for(sig).lesson


def reworded(world, sig):
    words = "Use `uv run pytest`, and be patient."
    world.json("lessons", "edit", lesson_of(sig), "--text", words, "--yes")
    (running,) = experiments.running()
    return running.sig


@pytest.mark.parametrize(
    "more",
    [{}, {"CLAUDE.md": "# Shop\n"}, {"AGENTS.md": f"{GUIDE}\nIf unsure, run `pytest -v`.\n"}],
)
def test_each_undo_after_a_rewording_gives_the_files_back_as_they_were(world, repo, more):
    for name, text in ({"AGENTS.md": GUIDE} | more).items():
        write(repo / name, text)
    before, sig = tree(repo), accepted(world, repo)
    fixed, later = tree(repo), reworded(world, sig)
    undo(world, later)
    assert (tree(repo), told(world, repo)) == (fixed, [])
    undo(world, later)
    assert tree(repo) == fixed
    undo(world, sig)
    assert tree(repo) == before


def test_a_revert_after_a_rewording_puts_the_corrected_lines_back(world, repo):
    file = write(repo / "AGENTS.md", GUIDE)
    later = reworded(world, accepted(world, repo))
    assert "-q`.\n- Use `uv run pytest`, and be patient." in file.read_text()
    world.json("improve", "verdict", later, "--set", "regressed")
    world.json("improve", "accept", follow_up(world)["sig"], "--yes")
    assert file.read_text() == GUIDE


@pytest.mark.parametrize(("text", "offers"), [(GUIDE, 0), ("# Shop\n", 1)])
def test_only_a_fix_that_costs_context_is_offered_for_retiring(world, repo, text, offers):
    write(repo / "AGENTS.md", text)
    sig = accepted(world, repo)
    for number in range(20):
        Claude(repo, day(11 + number)).run("make docs")
    assert verdict(world, sig, 45)["suggested"] == "no_longer_needed"
    assert len(world.proposals()) == offers
    world.json("improve", "verdict", sig, "--set", "no_longer_needed")
    assert ("frees" in follow_up(world)["text"]) == bool(offers)


def test_the_users_own_words_are_added_beside_the_correction(world, repo):
    file, sig = write(repo / "AGENTS.md", GUIDE), world.proposed(repo)
    world.run("improve", "edit", sig, "--text", "Use `uv run pytest`, and be patient.")
    world.accept(sig, "guidance")
    assert "- Run `uv run pytest -q`.\n- Use `uv run pytest`, and be patient." in file.read_text()
    undo(world, sig)
    assert file.read_text() == GUIDE


def test_a_doubtful_line_gets_the_lesson_next_to_it(world, repo):
    text = "## A\n\n- If in doubt, run `pytest -q`.\n- Run twice.\n\n## B\n"
    file, sig = write(repo / "AGENTS.md", text), world.proposed(repo)
    said = world.run("improve", "accept", sig, "--yes").out
    assert "at line 3, which ax cannot rewrite safely" in " ".join(said.split())
    assert file.read_text().split("\n")[3].startswith("- Run `uv run pytest`, not")
    file.write_text(f"Hi\n\n{file.read_text()}")
    undo(world, sig)
    assert file.read_text() == f"Hi\n\n{text}"


def test_undo_takes_away_the_heading_that_ax_added(world, repo):
    file = write(repo / "AGENTS.md", "## Style\n\n- Small.\n")
    sig = accepted(world, repo)
    assert "## Lessons from earlier sessions" in file.read_text()
    file.write_text(f"Hi\n\n{file.read_text()}")
    undo(world, sig)
    assert file.read_text() == "Hi\n\n## Style\n\n- Small.\n"


def test_a_project_lesson_leaves_the_users_own_file_alone(world, repo):
    file = write(world.home / ".claude/CLAUDE.md", GUIDE)
    accepted(world, repo)
    assert file.read_text() == GUIDE


def test_a_rule_that_is_never_loaded_is_imported(world, repo):
    write(repo / "AGENTS.md", RULE)
    write(repo / "CLAUDE.md", "# Shop\n")
    before, sig = tree(repo), world.proposed(repo)
    assert world.proposals()[0]["form"] == "guidance"
    world.accept(sig, "guidance")
    assert (repo / "CLAUDE.md").read_text() == "@AGENTS.md\n\n# Shop\n"
    assert (repo / "AGENTS.md").read_text() == RULE
    assert told(world, repo) == []
    undo(world, sig)
    assert tree(repo) == before


def test_a_skill_with_the_wrong_command_is_corrected_and_not_doubled(world, repo):
    skill = write(repo / ".claude/skills/ship/SKILL.md", GUIDE)
    before = set(tree(repo))
    accepted(world, repo, "skill")
    assert (skill.read_text(), set(tree(repo))) == (RIGHT, before)


def test_a_skill_for_the_same_job_gains_the_missing_steps(world, repo):
    skill = write(repo / ".claude/skills/ship/SKILL.md", "1. Run `git push`.\n2. Rest.\n")
    steps = ["Run `git push`", "Run `make docs`", "Run `make dist`"]
    draft = Draft("Ship", "Ship.", "ship", "shipping", steps, "skill", request="ship it")
    assert SetUp(str(repo)).file_that_covers(draft, list) is None
    edits = additions("ab", draft, "skill", repo, ["claude"], Removal())
    assert {edit.path for edit in edits} == {skill}
    assert edits[-1].after.decode().replace(" <!-- ax:ab -->", "") == (
        "1. Run `git push`.\n   - Then: Run `make docs`. Then: Run `make dist`.\n2. Rest.\n"
    )


@pytest.mark.parametrize(("exists", "name"), [(True, "ax-ab.md"), (False, "ax.md")])
def test_a_lesson_about_some_files_is_a_rule_for_their_paths(world, repo, exists, name):
    write(repo / ("gen/api.py" if exists else "api.py"), "")
    draft = from_words("Never edit `gen/`")
    (edit,) = additions("ab", draft, "guidance", repo, ["claude"], Removal())
    assert edit.path.name == name
    assert edit.after.startswith(b'---\npaths: ["**/gen/**"]\n---\n') == exists


def test_a_clients_memory_is_guidance_that_exists(world, repo):
    folder = re.sub(r"[^A-Za-z0-9]", "-", str(repo))
    memory = write(world.home / f".claude/projects/{folder}/memory/MEMORY.md", RULE)
    for number in range(3):
        suite_run(repo, day(number))
    assert find_proposal(world.proposals()[0]["sig"]).covered_by == str(memory)
    assert RULE.strip() in world.run("reflect", "dossier", "--all").out
    write(world.home / ".codex/memories/MEMORY.md", "- Another project pays in florins.\n")
    assert "florins" not in world.run("reflect", "dossier", "--all").out
    world.json("config", "ingest.exclude", repo / "private")
    assert RULE.strip() not in world.run("reflect", "dossier", "--all").out
