import pytest

from ax_tui.core.shell.parser import parse
from ax_tui.core.shell.tasks import tasks_of
from ax_tui.history.session.scripts import Scripts
from ax_tui.history.tasks.runners import RUNNERS
from ax_tui.knowledge.project.entry_points import EntryPoints, steps_in
from ax_tui.knowledge.project.manifests import manifests_in

# In each, `test` runs `lint`, which is ruff, and then pytest.
TEXTS = {
    "make": "T = pytest\nURL = http://a\ntest: lint ## All\n# why\n\t@$(T)\n\nlint: ; ruff check\n",
    "just": 'a := "b"\ntest k="x": (lint "y") # All\n  @pytest\n\nlint z:\n  ruff check\n',
    "task": "tasks:\n  lint: ruff check\n  test:\n    cmds:\n      - task: lint\n      - cmd: pytest\n",
    "mise": '[tasks]\nlint = "ruff check"\ntest = {depends = ["lint"], run = ["pytest"]}\n',
    "rake": "task :lint do\n  sh 'ruff'\nend\nRake::TestTask.new\n",
    "deno": '{"tasks": {"lint": "ruff check", "test": {"dependencies": ["lint"], "command": "pytest"}}}',
    "pdm": '[tool.pdm.scripts]\nlint.cmd = ["ruff", "check"]\ntest.shell = "pdm run lint && pytest"\n',
    "poe": '[tool.poe.tasks]\nlint = "ruff check"\ntest = ["lint", {cmd = "pytest"}]\n',
    "composer": '{"scripts": {"lint": "ruff check", "test": ["@lint", "pytest"]}}',
    "npm": '{"scripts": {"lint": "ruff check", "test": "npm run lint && pytest"}}',
}


@pytest.mark.parametrize(
    ("name", "file"), [(name, file) for name, runner in RUNNERS.items() for file in runner.files]
)
def test_guards_and_the_project_read_every_format_alike(tmp_path, name, file):
    runner, top = RUNNERS[name], str(tmp_path)
    (tmp_path / file).write_text("\ufeff" + TEXTS[name], newline="\r\n")
    assert set(runner.tasks_at(tmp_path)) == {"lint", "test"}
    line, is_read = f"{runner.call} test", name != "rake"
    expected = {"ruff", "pytest"} if is_read else set()
    runs = Scripts(top).run_by(*tasks_of(parse(line)[0]))
    assert ({each.argv[0] for each in runs.commands} - {name}, runs.is_whole) == (expected, is_read)
    reached = EntryPoints(top).reached(steps_in(line)[0])
    assert {each.command.argv[0] for each in reached} - {name} == expected
    assert (line in [each.checks.get("tests") for each in manifests_in(top)]) == is_read


@pytest.mark.parametrize("name", RUNNERS)
def test_a_task_is_written_alike_under_a_new_name(name):
    old, new = (RUNNERS[name].tasks_in(TEXTS[name].replace("lint", to)) for to in ("lint", "vet"))
    assert old["lint"].written == new["vet"].written != ""


@pytest.mark.parametrize("text", ["", "[", "[1]", '{"scripts": 1, "tasks": []}', "tool = 1"])
def test_a_broken_manifest_has_no_tasks(text):
    assert not any(runner.tasks_in(text) for runner in RUNNERS.values())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("make", "T = a\nT = b\nx:\n\t$(T)\n"),
        ("task", "tasks:\n  x: {dir: web, cmds: [a]}\n"),
        ("task", "tasks:\n  x: &x {cmds: [*x]}\n"),
        ("pdm", '[tool.pdm.scripts]\nx.call = "a:b"\n'),
        ("poe", '[tool.poe.tasks]\nx = [{script = "a:b"}, {cmd = "c"}]\n'),
    ],
)
def test_a_task_that_is_read_in_part_may_run_more(name, text):
    assert not RUNNERS[name].tasks_in(text)["x"].is_whole


def test_a_program_that_pdm_runs_is_not_an_unknown_task(tmp_path):
    (tmp_path / "pyproject.toml").write_text(TEXTS["pdm"])
    assert not EntryPoints(str(tmp_path)).is_an_unknown_task(steps_in("pdm run mypy")[0])
