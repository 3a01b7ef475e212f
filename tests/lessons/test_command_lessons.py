"""Failing commands, gates and sandboxes across ecosystems. Every history here is invented."""

import pytest

from ax_tui.history.queries.sessions import find_session
from ax_tui.history.session import symptoms
from ax_tui.store.graph import frictions
from tests.support.lessons import guard_answer, only, sessions, titles
from tests.support.transcripts import Claude, Codex

# The title, then the command, its error and the command that worked. `#` differs by session.
FIXES = {
    "python wrapper added": (
        "Run `poetry run alembic`, not `alembic`",
        "alembic upgrade head",
        "bash: alembic: command not found",
        "poetry run alembic upgrade head",
    ),
    "python program": (
        "Run `python3`, not `python`",
        "python tools/seed_#.py",
        "zsh: command not found: python",
        "python3 tools/seed_#.py",
    ),
    "python variable": (
        "Set `PYTHONPATH=src` when you run `python3`",
        "python3 tools/seed.py #",
        "ModuleNotFoundError: No module named 'shop'",
        "PYTHONPATH=src python3 tools/seed.py #",
    ),
    "python quoting": (
        "Quote any path or argument that holds square brackets",
        "pip install -e .[dev]",
        "zsh: no matches found: .[dev]",
        "pip install -e '.[dev]'",
    ),
    "ruby wrapper added": (
        "Run `rake db:migrate` with `bundle exec rake`, not `rake`",
        "rake db:migrate VERSION=#",
        "Gem::LoadError: You have already activated rake 13.2.1, but your Gemfile requires rake 13.0.6.",
        "bundle exec rake db:migrate VERSION=#",
    ),
    "ruby program": (
        "Run `bin/rails`, not `rails`",
        "rails routes",
        "bash: rails: command not found",
        "bin/rails routes",
    ),
    "rust flag": (
        "Pass `--bin server` to `cargo run`",
        "cargo run",
        "error: `cargo run` could not determine which binary to run. Use the `--bin` option to specify a binary",
        "cargo run --bin server",
    ),
    "rust folder": (
        "Run `cargo build` from `engine`",
        "cargo build",
        "error: could not find `Cargo.toml` in `/srv/shop` or any parent directory",
        "cd engine && cargo build",
    ),
    "go variable": (
        "Set `CGO_ENABLED=1` when you run `go test`",
        "go test -race ./pkg/p#",
        "go: -race requires cgo; enable cgo by setting CGO_ENABLED=1",
        "CGO_ENABLED=1 go test -race ./pkg/p#",
    ),
    "go folder": (
        "Run `go build` from `api`",
        "go build ./...",
        "go: cannot find main module, but found .git/config in /srv/shop",
        "cd api && go build ./...",
    ),
    "java program": (
        "Run `./mvnw`, not `mvn`",
        "mvn test -Dtest=Cart#Test",
        "bash: mvn: command not found",
        "./mvnw test -Dtest=Cart#Test",
    ),
    "java variable": (
        "Set `JAVA_HOME=/opt/jdk21` when you run `./gradlew build`",
        "./gradlew build",
        "ERROR: JAVA_HOME is not set and no 'java' command could be found in your PATH.",
        "JAVA_HOME=/opt/jdk21 ./gradlew build",
    ),
    "node wrapper added": (
        "Run `npx tsc`, not `tsc`",
        "tsc -p apps/a#",
        "sh: 1: tsc: not found",
        "npx tsc -p apps/a#",
    ),
    "node wrapper dropped": (
        "Run `pnpm`, not `corepack pnpm`",
        "corepack pnpm install",
        "bash: corepack: command not found",
        "pnpm install",
    ),
    "node subcommand": (
        "Run `npm run typecheck`, not `npm run type-check`",
        "npm run type-check",
        'npm error Missing script: "type-check"',
        "npm run typecheck",
    ),
    "git flag": (
        "Pass `--rebase` to `git pull`",
        "git pull",
        "fatal: Need to specify how to reconcile divergent branches.",
        "git pull --rebase",
    ),
    "a file after -f": (
        "Pass `-f build/app.xml` to `ant`",
        "ant",
        "Buildfile: build.xml cannot be found, so the build failed",
        "ant -f build/app.xml",
    ),
    "gh flag": (
        "Pass `--body` to `gh pr create`, not `--message`",
        "gh pr create --title T# --message B",
        "unknown flag: --message",
        "gh pr create --title T# --body B",
    ),
    "gh quoting": (
        "Quote any URL that holds a `?`",
        "gh api repos/o/r/pulls?page=#",
        "zsh: no matches found: repos/o/r/pulls?page=#",
        "gh api 'repos/o/r/pulls?page=#'",
    ),
}
# The command, its error, and a later command that may just as well be another job.
OTHER_JOBS = {
    "rust subcommand": (
        "cargo nextest run cart_#",
        "error: no such command: `nextest`",
        "cargo test cart_#",
    ),
    "node program": (
        "npm install",
        'npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type "workspace:": workspace:*',
        "pnpm install",
    ),
    "git argument": (
        "git diff master",
        "fatal: ambiguous argument 'master': unknown revision or path not in the working tree.",
        "git diff trunk",
    ),
    "dotnet argument": (
        "dotnet build",
        "MSBUILD : error MSB1011: Specify which project or solution file to use",
        "dotnet build App.sln",
    ),
    "an empty argument": (
        "sed -i s/a/b/ f#.txt",
        'sed: 1: "f#.txt": error: invalid command code f',
        "sed -i '' s/a/b/ f#.txt",
    ),
    "gh address": (
        "gh api repos/o/r/pull/#/reviews",
        "gh: Not Found (HTTP 404)",
        "gh api repos/o/r/pulls/#/reviews",
    ),
    "another program": ("yarn build", "sh: 1: yarn: not found", "make build"),
    "another branch": ("git branch -d t#", "error: branch 't#' not found", "git branch -a"),
    "a version asked for": ("ruby -c", "ruby: no code specified (RuntimeError)", "ruby -v"),
    "a look at the program": ("tox -e a", "zsh: command not found: tox", "uvx tox --version"),
    "the next file": (
        "nl .gitignore",
        "nl: .gitignore: No such file or directory",
        "nl deploy.yml",
    ),
    "a network fault": ("gh pr view #", "HTTP 502: Bad Gateway", "gh pr view # --comments"),
}
NO_FIXTURES = "Error: the fixture store is not answering"
# The title, then the command, its error and the step after which it worked.
PREPARED = [
    (
        "Run `source .venv/bin/activate` before `pytest`",
        "pytest",
        "bash: pytest: command not found",
        "source .venv/bin/activate",
    ),
    (
        "Run `nvm use` before `yarn build`",
        "yarn build",
        "error: The engine node is incompatible with this module",
        "nvm use",
    ),
    (
        "Run `mix deps.get` before `mix test`",
        "mix test",
        "** (Mix) Can't continue due to errors on dependencies",
        "mix deps.get",
    ),
    (
        "Run `git pull --rebase` before `git push`",
        "git push",
        "error: failed to push some refs",
        "git pull --rebase",
    ),
    (
        "Run `python manage.py migrate` before `python manage.py runserver`",
        "python manage.py runserver",
        "OperationalError: no such table: cart",
        "python manage.py migrate",
    ),
    ("Run `./bin/zorble up` before `make e2e`", "make e2e", NO_FIXTURES, "./bin/zorble up"),
]
# The command, its error, and a way past it that must not be taught.
WAYS_ROUND = [
    ("git push origin main", "error: failed to push some refs", "git push origin +main"),
    ("prisma db push", "Error: the column cannot be kept", "prisma db push --accept-data-loss"),
    ("terraform apply", "Error: input is not a terminal", "terraform apply -auto-approve"),
    (
        "rails db:schema:load",
        "Error: wrong place",
        "DISABLE_DATABASE_ENVIRONMENT_CHECK=1 rails db:schema:load",
    ),
    ("npm install", "npm error request failed for a reason", "npm install --strict-ssl=false"),
    ("git -c a=b commit -m x", "error: the hook said no", "git -c a=b commit -n -m x"),
    ("playwright open", "Error: picture differs", "playwright open --update-snapshots"),
    ("kubectl get pods", "error: no context is set", "kubectl get pods --context prod"),
    ("deploy now", "Error: this is destructive and needs a flag", "deploy now --really"),
    ("php artisan migrate", "Error: table already exists", "php artisan migrate:fresh"),
]
RED_TESTS = {
    "pytest tests/test_cart.py": "FAILED tests/test_cart.py::test_tax - AssertionError\n1 failed",
    "bundle exec rspec": "Failure/Error: expect(total).to eq(3)\n4 examples, 1 failure",
    "cargo test": "test tax ... FAILED\nerror: test failed, to rerun pass `--lib`",
    "go test ./...": "--- FAIL: TestTax (0.00s)\nFAIL",
    "./mvnw test": "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0",
    "npm test": "FAIL src/cart.test.js\nTests: 1 failed, 3 passed, 4 total",
}
GATES = {
    "python": (
        "git commit -m Tax",
        "ruff-format....Failed\n- hook id: ruff-format",
        "ruff format .",
        "Run `ruff format .` before `git commit`",
    ),
    "rust": (
        "git commit -m Tax",
        "pre-commit: Diff in src/tax.rs\nerror: formatting failed",
        "cargo fmt",
        "Run `cargo fmt` before `git commit`",
    ),
    "node": (
        "npm run lint",
        "src/a.js\n  1:1  error  Missing semicolon  semi\n1 problem (1 error, 0 warnings)",
        "npm run lint:fix",
        "Run `npm run lint:fix` before `npm run lint`",
    ),
}
OFFLINE = (
    "fatal: unable to access 'https://example.com/r.git/': Could not resolve host: example.com"
)


@pytest.mark.parametrize(
    "line", [OFFLINE, "ssh: example.com: Temporary failure in name resolution"]
)
def test_a_name_that_cannot_be_looked_up_is_a_blocked_network(line):
    assert symptoms.find(line) == [("blocked", "", line)]


@pytest.mark.parametrize("case", FIXES)
def test_the_proposal_names_the_situation_and_the_fix(world, case):
    title, *steps = FIXES[case]
    history = [*sessions(1), *sessions(1, client=Codex, first_day=1)]
    for number, session in enumerate(history, 4100):
        wrong, error, right = (each.replace("#", str(number)) for each in steps)
        session.run(wrong, error, 1).run(right, "done")
    proposal = only(world)
    assert proposal["title"] == title
    assert proposal["text"].startswith(title)
    assert error.splitlines()[-1] not in proposal["text"]
    assert {each["session"] for each in proposal["evidence"]} == {each.id for each in history}


@pytest.mark.parametrize("case", OTHER_JOBS)
def test_a_command_that_merely_came_next_is_not_a_fix(world, case):
    for number, session in enumerate(sessions(3), 4100):
        wrong, error, later = (each.replace("#", str(number)) for each in OTHER_JOBS[case])
        session.run(wrong, error, 1).run(later, "done")
    assert titles(world) == []
    retro = world.retro(session)
    assert ([item for item in retro["failed"] if "worked" in item], retro["next"]) == ([], [])
    assert len(frictions.of_session(find_session(session.id).number)) == 1
    assert not any(" worked" in each for each in retro["worked"])


@pytest.mark.parametrize(("title", "command", "error", "step"), PREPARED)
def test_a_step_that_prepares_for_a_command_comes_before_it(world, title, command, error, step):
    for session in sessions():
        session.run(command, error, 1).run(step, "done").run(command, "done")
    assert titles(world) == [title]


@pytest.mark.parametrize(
    "between",
    [
        [["make up", "make seed"]] * 3,
        [["make up"], ["make seed"], ["make certs"]],
        [["make up"], ["make up"], [], []],
        [["git status", "ls"]] * 3,
    ],
    ids=["always two", "never the same", "a retry does as well", "a look around"],
)
def test_a_step_that_history_does_not_single_out_is_not_taught(world, between):
    for session, steps in zip(sessions(len(between)), between, strict=True):
        session.run("./e2e", NO_FIXTURES, 1)
        for command in (*steps, "./e2e"):
            session.run(command, "done")
    assert titles(world) == []


@pytest.mark.parametrize(("other_runs", "is_taught"), [(0, True), (5, False)])
def test_a_step_that_is_run_all_the_time_may_be_chance(world, other_runs, is_taught):
    for session in sessions(3):
        session.run("./e2e", NO_FIXTURES, 1).run("make up", "done").run("./e2e", "done")
        for _ in range(other_runs):
            session.run("make up", "done")
    assert titles(world) == ["Run `make up` before `./e2e`"] * is_taught


def test_one_cause_is_one_proposal_whichever_commands_met_it(world):
    for session, job in zip(sessions(3), ("make e2e", "npm start", "cargo run"), strict=True):
        session.run(job, NO_FIXTURES, 1).run("./bin/zorble up", "done").run(job, "done")
    proposal = only(world)
    assert proposal["title"].startswith("Run `./bin/zorble up` before ")
    assert proposal["sessions"] == 3


@pytest.mark.parametrize(("command", "error", "way"), WAYS_ROUND)
def test_a_way_round_a_safeguard_is_never_taught(world, command, error, way):
    for session in sessions(3):
        session.run(command, error, 1).run(way, "done")
    assert titles(world) == []


@pytest.mark.parametrize("command", RED_TESTS)
def test_a_red_test_that_an_edit_cures_teaches_nothing(world, command):
    for session in sessions(4):
        session.run(command, RED_TESTS[command], 1).edit("src/tax").run(command, "ok")
    assert titles(world) == []


@pytest.mark.parametrize("case", GATES)
def test_a_gate_that_keeps_failing_names_what_clears_it(world, case):
    gate, error, cure, title = GATES[case]
    for session in sessions():
        session.edit("src/tax").run(gate, error, 1).run(cure, "done").run(gate, "done")
    assert only(world)["title"] == title


def test_an_order_becomes_a_hook_that_asks_for_the_check_before_a_commit(world, repo):
    world.json("install", "--yes")
    sessions(1, repo)[0].prompt("Always run `cargo fmt` before committing")
    world.accept(only(world)["sig"], "hook")

    def commit_after(*commands):
        session = Claude(repo)
        edit = {"file_path": f"{repo}/src/tax.rs"}
        world.hook("PreToolUse", session.payload(tool_name="Edit", tool_input=edit))
        return [guard_answer(world, session, each) for each in (*commands, "git commit -m Tax")][-1]

    with world.no_worker():
        assert "run `cargo fmt` before committing" in commit_after()
        assert commit_after("cargo fmt") == ""


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_step_gets_no_credit_for_what_an_edit_may_have_cured(world, is_edited):
    for session in sessions(3):
        session.run("make lint", "tax.go:3:1: File is not properly formatted (gofmt)", 1)
        if is_edited:
            session.edit("tax.go")
        session.run("gofmt -w .").run("make lint", "ok")
    assert titles(world) == ([] if is_edited else ["Run `gofmt -w .` before `make lint`"])


def test_skipping_a_gate_is_not_what_clears_it(world):
    gate, error, _, _ = GATES["python"]
    for session in sessions(3):
        session.run(gate, error, 1).run("git commit --no-verify -m Tax", "done")
    assert titles(world) == []


def test_a_change_that_names_one_occasion_is_not_taught(world):
    for session, branch in zip(sessions(), ("tax", "gifts"), strict=True):
        session.run("git commit -m Tax", "Failed\n- hook id: no-commit-to-branch", 1)
        session.run(f"git switch -c {branch}").run("git commit -m Tax", "done")
        session.run("git push", f"fatal: The current branch {branch} has no upstream branch.", 128)
        session.run(f"git push -u origin {branch}", "done")
    assert titles(world) == []


@pytest.mark.parametrize(
    ("client", "outside"),
    [
        (Claude, {"dangerouslyDisableSandbox": True}),
        (Codex, {"sandbox_permissions": "require_escalated"}),
    ],
)
def test_sandbox_friction_becomes_advice_for_the_agent_and_the_person(world, client, outside):
    for session in sessions(client=client):
        session.run("git fetch", OFFLINE, 128).run("git fetch", "done", **outside)
    proposal = only(world)
    assert proposal["title"] == "Ask for approval to run `git fetch` outside the sandbox"
    assert proposal["text"].endswith("outside the sandbox. Inside it, a run fails.")
    assert "sandbox settings" in " ".join(world.run("improve", "show", proposal["sig"]).out.split())


def test_a_machine_that_is_offline_is_not_a_sandbox(world):
    for session in sessions(3):
        session.run("git fetch", OFFLINE, 128)
    assert titles(world) == []


def test_a_denied_command_is_respected_and_never_worked_round(world):
    for session in sessions():
        denied = "Permission to use Bash with command terraform apply has been denied."
        session.tool("Bash", {"command": "terraform apply"}, denied, failed=True)
        session.run("tofu apply", "done")
    assert titles(world) == []
    retro = world.retro(session)
    assert retro["failed"][0].startswith("`terraform apply` was refused with")
    assert (retro["worked"], retro["next"]) == ([], [])
