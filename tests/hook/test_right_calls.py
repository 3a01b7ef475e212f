"""Guards let right calls through, and history is counted the same way."""

import json

import pytest

from ax_tui.lessons.rulebook.checks import check_in
from ax_tui.store.ledger.models import Experiment
from tests.hook.test_hooks import denial
from tests.support.transcripts import Claude, day


@pytest.fixture
def guard(world, repo):
    world.json("install", "--yes")
    with world.no_worker():
        world.accept(world.proposed(repo), "hook")
        yield


def test_another_checkout_is_left_alone(world, repo, guard):
    other = world.repo("other")
    for line in ("cd ~/other && pytest", f"pytest --rootdir {other}", "source x; cd .; pytest"):
        assert denial(world, Claude(repo), line.replace("~/other", str(other))) is None
    for folder, is_denied in ((other, False), (repo, True)):
        given = {"command": "pytest", "workdir": str(folder)}
        payload = Claude(repo).payload(tool_name="Bash", tool_input=given)
        assert bool(world.hook("PreToolUse", payload)) == is_denied


def test_calls_that_a_guard_lets_through_are_no_false_alarms(world, repo):
    other, sig = world.repo("other"), world.proposed(repo)
    for line in ("source .venv/bin/activate && pytest", f"cd {other} && pytest", "pytest -h"):
        Claude(repo, day(4)).prompt("Test it").run(line, "3 passed")
    world.ingest()
    tested = world.json("improve", "show", sig)["backtest"]
    assert (tested["opportunities"], tested["mistakes"], tested["false_alarms"]) == (4, 3, 0)


def test_a_commit_guard_reads_scripts_and_names_all_that_is_missing(world, repo, guard):
    scripts = {"lint": "eslint .", "test": "vitest", "all": "eslint . && npm test", "go": "vite"}
    (repo / "package.json").write_text(json.dumps({"scripts": scripts}))
    experiment = Experiment.get()
    experiment.draft.check = check_in("Run `npm run lint` and `npm test` before committing.")
    experiment.draft.symptom = ""
    experiment.save()
    world.ingest()

    def after(line):
        session = Claude(repo)
        edit = session.payload(tool_name="Edit", tool_input={"file_path": str(repo / "a.js")})
        world.hook("PreToolUse", edit)
        denial(world, session, line)
        return denial(world, session, "git commit -am a")

    assert after("npm run all") is None
    assert after("npm run go").endswith("edit: `npm run lint`, `npm test`.")
    assert after("npx eslint .").endswith("edit: `npm test`.")


def test_what_is_owed_in_one_checkout_is_not_owed_in_another(world, repo, guard):
    experiment, worktree = Experiment.get(), repo.parent / "side"
    world.git(repo, "worktree", "add", worktree)
    experiment.draft.check = check_in("Run `npm test` before committing.")
    experiment.draft.symptom = ""
    experiment.save()
    world.ingest()
    session = Claude(repo)
    for path in (worktree / "a.js", repo / "README.md"):
        world.hook(
            "PreToolUse", session.payload(tool_name="Edit", tool_input={"file_path": str(path)})
        )
    assert denial(world, session, "git commit -am a") is None
    assert denial(world, session, f"git -C {worktree} commit -am a")


@pytest.mark.parametrize(("others", "is_offered"), [(0, False), (6, True)])
def test_what_nearly_every_session_does_unharmed_gets_no_guard(world, repo, others, is_offered):
    Claude(repo, day(0)).prompt("Never use `git stash`.").run("git stash", "Saved")
    for number in range(9 + others):
        line = "git stash" if number < 9 else "git status"
        Claude(repo, day(1 + number / 10)).prompt(f"Do job {number}").run(line, "Done")
    world.ingest()
    [proposal] = world.proposals()
    result = world.run("improve", "accept", proposal["sig"], "--form", "hook", "--yes")
    assert ("normal work" not in result.out + result.err) == is_offered
    assert Experiment.select().count() == is_offered
