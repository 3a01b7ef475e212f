"""What `ax project` tells an agent agrees with the project's scripts, guidance and lessons."""

import json

import pytest

from tests.knowledge.test_project import audited, change, checks, did
from tests.support.transcripts import Claude, day

RAILS = {
    "Gemfile": "",
    ".rubocop.yml": "",
    "test/cart_test.rb": "",
    "bin/rails": "#!/usr/bin/env ruby\n",
    "bin/rubocop": "#!/usr/bin/env ruby\n",
    "bin/ci": '#!/usr/bin/env ruby\nrequire_relative "../config/ci.rb"\n',
    "config/ci.rb": 'step "Style", "bin/rubocop"\nstep "Tests", "bin/rails test"\n',
}
TASKS = {"test": "vitest run", "lint": "eslint .", "typecheck": "tsc", "build": "tsc -b"}
WORKSPACE = {
    "bun.lock": "",
    "package.json": json.dumps(
        {"workspaces": ["packages/*"], "scripts": {each: f"turbo run {each}" for each in TASKS}}
    ),
    **{f"packages/{name}/package.json": json.dumps({"scripts": TASKS}) for name in "abc"},
}
EDITS = [f"packages/{name}/index.ts" for name in "abc"]
WORKFLOW = "on: [pull_request]\njobs:\n  all:\n    steps:\n      - run: ./gate.sh\n"


def set_up(world, repo, files, *edited):
    for name, text in files.items():
        change(repo, name, day(0), text)
        (repo / name).chmod(0o755 if text.startswith("#!") else 0o644)
    world.commit(repo, "Set up", day(0), ())
    for name in edited:
        change(repo, name, day(5))


def recommended(world):
    world.ingest()
    return {each["command"] for each in world.json("project", "context")["commands"]}


def test_context_lists_only_what_is_tied_to_the_project_and_allowed(world, here):
    guidance = (
        "Never run `bun test` in this package.\n\nStart the database with `docker compose up`."
    )
    set_up(world, here, WORKSPACE | {"CLAUDE.md": guidance, "bin/seed": "#!/bin/sh\n"})
    wanted = {"bun run test", "bun install", "bin/seed", "docker compose up"}
    for number in range(2):
        session = Claude(here, day(number))
        for command in [*wanted, "bun test", "mktemp", "seq 3", "bin/gone", "bun run lint:old"]:
            session.run(command)
    assert recommended(world) == wanted


def test_context_and_verify_leave_out_what_a_lesson_forbids(world, here):
    set_up(world, here, {"pytest.ini": "", "requirements.txt": ""}, "cart.py")
    world.accept(world.proposed(here), "hook")
    Claude(here, day(4)).edit("cart.py").run("pytest")
    assert recommended(world) == {"uv run pytest"}
    assert "pytest" not in [command for command, _, _ in checks(world)]


@pytest.mark.parametrize(
    ("files", "edited", "wanted"),
    [
        (RAILS, ["app/cart.rb"], ["bin/ci"]),
        (RAILS | {"bin/ci": ""}, ["app/cart.rb"], ["bin/rails test", "bin/rubocop"]),
        (WORKSPACE, EDITS, ["bun run test", "bun run typecheck", "bun run lint"]),
        (
            WORKSPACE | {"CLAUDE.md": "Before PR: run `bun run lint && bun test`"},
            EDITS,
            ["bun test", "bun run lint"],
        ),
        (
            {"go.mod": "", "Makefile": "check: lint\n\tgo test ./...\nlint:\n\t@go vet ./...\n"},
            ["cart.go"],
            ["make check"],
        ),
        ({"Makefile": "test:\n\tgo test ./...\n"}, ["cart.py"], []),
        (
            {".github/workflows/ci.yml": WORKFLOW, "gate.sh": "#!/bin/sh -e\nruff check\npytest\n"},
            ["cart.py"],
            ["./gate.sh"],
        ),
    ],
)
def test_verify_asks_for_the_fewest_of_the_projects_own_checks(world, here, files, edited, wanted):
    set_up(world, here, files, *edited)
    assert [command for command, _, _ in checks(world)] == wanted


@pytest.mark.parametrize("runs", [["bin/ci"], ["bin/rubocop", "bin/rails test"]])
def test_a_script_or_all_of_its_steps_will_do(world, here, runs):
    set_up(world, here, RAILS, "app/cart.rb")
    session = Claude(here, day(6))
    for run in runs:
        assert world.json("project", "verify")["verified"] is False
        session.run(run)
    assert world.json("project", "verify")["verified"] is True


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("set -e\npytest\necho", "passed"),
        ("pytest\necho", "not_run"),
        ("set -e\npytest || true", "not_run"),
    ],
)
def test_a_script_vouches_only_for_a_check_that_could_fail_it(world, here, script, status):
    files = {"pytest.ini": "", "requirements.txt": "", "all.sh": f"#!/bin/sh\n{script}\n"}
    set_up(world, here, files, "cart.py")
    Claude(here, day(6)).run("./all.sh")
    assert checks(world) == [("pytest", "", status)]


def test_a_duty_is_kept_through_a_script(world, here):
    set_up(world, here, RAILS | {"CLAUDE.md": "Run `bin/rubocop` before committing."})
    did(here, "edit cart.rb", "bin/ci", "git commit")
    assert audited(world)[0]["status"] == "followed"


def test_a_rule_that_names_what_is_gone_is_stale(world, here):
    rules = "- Never edit `gen/api.ts`.\n- Use `bun run check`.\n- Output goes to `dist/app.js`.\n"
    set_up(world, here, WORKSPACE | {"CLAUDE.md": rules, "gen/api.ts": ""})
    (here / "gen/api.ts").unlink()
    did(here, "edit a.ts", "bun run check")
    found = {each["line"]: each["status"] for each in audited(world)}
    assert found == {1: "stale", 2: "stale", 3: "not_checkable"}


def test_harness_says_when_it_has_nothing_to_go_by(world, here):
    set_up(world, here, {"CLAUDE.md": "Be brief.", "AGENTS.md": "Never run `make clean`."})
    assert "There is no session here to go by." in [each["detail"] for each in audited(world)]
    did(here, "make clean")
    world.ingest()
    assert world.json("project", "harness")["never_loaded"] == [str(here / "AGENTS.md")]
    assert "Never loaded" in world.run("project", "harness").out


def test_the_usual_check_does_not_lose_to_a_rare_one_that_covers_more(world, here):
    set_up(world, here, {"README.md": ""}, "cart.py", "rates.json")
    for number in range(6):
        Claude(here, day(number / 10)).edit("cart.py").run("uv run pytest")
    for number in range(2):
        Claude(here, day(1 + number)).edit("cart.py").edit("rates.json").run("tox")
    world.ingest()
    assert [command for command, _, _ in checks(world)] == ["uv run pytest", "tox"]


def test_a_ban_needs_no_backticks(world, here):
    set_up(world, here, WORKSPACE | {"CLAUDE.md": "Don't use npm."})
    for number in range(2):
        Claude(here, day(1 + number)).run("npm install").run("bun install")
    assert recommended(world) == {"bun install"}
    assert audited(world)[0]["status"] == "broken"
